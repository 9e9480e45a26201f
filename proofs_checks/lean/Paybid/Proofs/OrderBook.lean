import Paybid.Proofs.Strategies
/-!
# The order book equals Eq. (3)

Both the book and the threshold give us unit `j` exactly when `j` and the rivals who outrank our bid
for it are fewer than the supply.
-/
namespace Paybid
open Lean.Grind

variable {R : Type} {m : Market R} {v : Values R} {bid : Bid} {competing : List Nat}

/-- In a list that does not increase, the entries that reach `c` come first. -/
theorem lt_countP_iff {l : List Nat} (sorted : l.Pairwise (· ≥ ·)) (c j : Nat) :
    j < l.countP (c ≤ ·) ↔ j < l.length ∧ c ≤ l.getD j 0 := by
  induction l generalizing j with
  | nil => simp
  | cons a l ih =>
    obtain ⟨first, sorted⟩ := List.pairwise_cons.mp sorted
    by_cases reaches : c ≤ a
    · cases j <;> simp [reaches, ih sorted]
    · have none : l.countP (c ≤ ·) = 0 :=
        List.countP_eq_zero.mpr fun b hb => by have := first b hb; simp; omega
      cases j with
      | zero => simp [reaches, none]
      | succ j => simpa [reaches, none] using ih sorted j

theorem pairwise_mergeSort_by {α : Type} (key : α → Nat) (l : List α) :
    (l.mergeSort fun a b => key b ≤ key a).Pairwise fun a b => key a ≥ key b :=
  (List.pairwise_mergeSort (le := fun a b => key b ≤ key a) (by simp; omega) (by simp; omega) l).imp
    (by simp)

/-- How many rivals outrank a bid of ours. -/
def rivalsAhead (m : Market R) (competing : List Nat) (ticks : Nat) : Nat :=
  competing.countP fun rival => ticks + 1 ≤ if m.winsTies then rival else rival + 1

theorem wins_iff_few_rivals_ahead {j : Nat} (hj : j < m.supply) (ticks : Nat) :
    wins m competing j ticks ↔ j + rivalsAhead m competing ticks < m.supply := by
  rw [wins, decide_eq_true_eq]
  simp only [threshold]
  have sorted := pairwise_mergeSort_by id (competing.map fun t => if m.winsTies then t else t + 1)
  have count := lt_countP_iff sorted (ticks + 1) (m.supply - 1 - j)
  rw [(List.mergeSort_perm _ _).countP_eq, List.countP_map] at count
  change _ < rivalsAhead m competing ticks ↔ _ at count
  simp only [id] at count
  generalize List.mergeSort _ _ = book at count ⊢
  have : book.length ≤ m.supply - 1 - j → book.getD (m.supply - 1 - j) 0 = 0 := by
    simp +contextual
  omega

/-- Cut a sorted book after `supply` orders. If our order number `j` has priority `c`, it makes the
cut exactly when there is room for it, our earlier orders, and the rivals above `c`. -/
theorem lt_count_ours_iff {book : List Order} {key : Order → Nat} {supply j c : Nat}
    (sorted : book.Pairwise fun a b => key a ≥ key b)
    (earlier : book.countP (fun o => o.ours && c < key o) ≤ j)
    (upToIt : j < book.countP fun o => o.ours && c ≤ key o)
    (noTie : ∀ o, key o = c → o.ours) :
    j < (book.take supply).countP (·.ours) ↔
      j + book.countP (fun o => !o.ours && c < key o) < supply := by
  have split (p : Order → Bool) :
      book.countP p = (book.take supply).countP p + (book.drop supply).countP p := by
    rw [← List.countP_append, List.take_append_drop]
  have above : ∀ a ∈ book.take supply, ∀ b ∈ book.drop supply, key b ≤ key a :=
    fun a ha b hb => sorted.rel_of_mem_take_of_mem_drop ha hb
  have room : (book.take supply).length ≤ supply := List.length_take_le _ _
  have filled : ∀ o ∈ book.drop supply, (book.take supply).length = supply := fun o ho => by
    have := List.length_pos_of_mem ho
    simp only [List.length_drop, List.length_take] at this ⊢
    omega
  rw [split] at earlier upToIt ⊢
  clear split sorted
  generalize book.take supply = winners at *
  generalize book.drop supply = losers at *
  have sides : winners.length = winners.countP (·.ours) + winners.countP (!·.ours) := by
    simpa using List.length_eq_countP_add_countP (l := winners) (·.ours)
  have oursWon : winners.countP (fun o => o.ours && c ≤ key o) ≤ winners.countP (·.ours) :=
    List.countP_mono_left (by simp +contextual)
  have rivalsWon : winners.countP (fun o => !o.ours && c < key o) ≤ winners.countP (!·.ours) :=
    List.countP_mono_left (by simp +contextual)
  by_cases high : ∃ o ∈ losers, c ≤ key o
  · -- An order at `c` or above lost, so the supply went to orders at `c` or above.
    obtain ⟨loser, lost, high⟩ := high
    have := filled loser lost
    have : winners.countP (!·.ours) ≤ winners.countP (fun o => !o.ours && c < key o) :=
      List.countP_mono_left fun o ho => by have := above o ho loser lost; have := noTie o; grind
    by_cases higher : ∃ o ∈ losers, c < key o
    · obtain ⟨loser, lost, higher⟩ := higher
      have : winners.countP (·.ours) ≤ winners.countP (fun o => o.ours && c < key o) :=
        List.countP_mono_left fun o ho => by have := above o ho loser lost; grind
      omega
    · have : losers.countP (fun o => !o.ours && c < key o) = 0 :=
        List.countP_eq_zero.mpr fun o ho => by grind
      omega
  · -- Every order at `c` or above won.
    have : losers.countP (fun o => !o.ours && c < key o) = 0 :=
      List.countP_eq_zero.mpr fun o ho => by grind
    have : losers.countP (fun o => o.ours && c ≤ key o) = 0 :=
      List.countP_eq_zero.mpr fun o ho => by grind
    omega

theorem lt_allocation_iff_few_rivals_ahead (sorted : bid.Pairwise (· ≥ ·)) {j : Nat}
    (hj : j < bid.length) :
    j < allocation m bid competing ↔ j + rivalsAhead m competing (bid.getD j 0) < m.supply := by
  have earlier := lt_countP_iff sorted (bid.getD j 0 + 1) j
  have upToIt := lt_countP_iff sorted (bid.getD j 0) j
  generalize bid.getD j 0 = ticks at *
  have count (p : Order → Bool) (le : Order → Order → Bool) :
      ((bid.map (Order.mk · true) ++ competing.map (Order.mk · false)).mergeSort le).countP p =
        bid.countP (fun b => p ⟨b, true⟩) + competing.countP fun b => p ⟨b, false⟩ := by
    rw [(List.mergeSort_perm _ _).countP_eq, List.countP_append, List.countP_map, List.countP_map]
    rfl
  rw [allocation, lt_count_ours_iff (c := Order.priority m.winsTies ⟨ticks, true⟩)
    (pairwise_mergeSort_by (Order.priority m.winsTies) _)]
  · rw [count, List.countP_eq_zero.mpr (by simp), Nat.zero_add, rivalsAhead]
    refine Eq.to_iff (congrArg (j + · < m.supply) (List.countP_congr fun rival _ => ?_))
    cases m.winsTies <;> simp [Order.priority] <;> omega
  · rw [count, List.countP_eq_zero (l := competing).mpr (by simp),
      List.countP_congr (q := (ticks + 1 ≤ ·)) (by simp [Order.priority]; omega)]
    omega
  · rw [count, List.countP_congr (q := (ticks ≤ ·)) (by simp [Order.priority]; omega)]
    omega
  · rintro ⟨other, ours⟩
    cases ours <;> cases m.winsTies <;> simp [Order.priority] <;> omega

theorem allocation_le_length : allocation m bid competing ≤ bid.length := by
  refine Nat.le_trans (List.take_sublist _ _).countP_le ?_
  rw [(List.mergeSort_perm _ _).countP_eq]
  simp [Function.comp_def]

variable [OrderedField R]

/-- The book gives us a unit exactly when our bid for it reaches its threshold. -/
theorem lt_allocation_iff_wins (hm : m.Valid) (sorted : bid.Pairwise (· ≥ ·))
    (length : bid.length = m.demand) {j : Nat} (hj : j < m.demand) :
    j < allocation m bid competing ↔ wins m competing j (bid.getD j 0) := by
  rw [lt_allocation_iff_few_rivals_ahead sorted (length ▸ hj),
    wins_iff_few_rivals_ahead (Nat.lt_of_lt_of_le hj hm.demand_le_supply)]

/-- A sum over the units won is a sum over all units, with the indicator of Eq. (3). -/
theorem sum_over_allocation (hm : m.Valid) (sorted : bid.Pairwise (· ≥ ·))
    (length : bid.length = m.demand) (f : Nat → R) :
    ∑ j < (allocation m bid competing), f j =
      ∑ j < m.demand, f j * indicator (wins m competing j (bid.getD j 0)) := by
  have upTo (won n : Nat) : ∑ j < (min won n), f j = ∑ j < n, f j * indicator (j < won) := by
    induction n with
    | zero => rw [Nat.min_zero]; rfl
    | succ n ih =>
      rw [sum_range_succ, ← ih, indicator]
      split
      · rw [show min won (n + 1) = n + 1 by omega, show min won n = n by omega, sum_range_succ,
          Semiring.mul_one]
      · rw [show min won (n + 1) = min won n by omega, Semiring.mul_zero, Semiring.add_zero]
  rw [← Nat.min_eq_left (length ▸ allocation_le_length : allocation m bid competing ≤ m.demand),
    upTo]
  exact sum_congr fun j hj => by
    simp only [indicator, lt_allocation_iff_wins hm sorted length (List.mem_range.mp hj)]

theorem utility_eq_utilityByUnit (hm : m.Valid) (sorted : bid.Pairwise (· ≥ ·))
    (length : bid.length = m.demand) :
    utility m v bid competing = utilityByUnit m v bid competing := by
  rw [utilityByUnit, ← sum_over_allocation hm sorted length, sum_sub, sum_mul_left, ← cost_eq_sum]
  rfl

theorem IsStrategy.allocation_le (h : IsStrategy m v bid) : allocation m bid competing ≤ m.demand :=
  h.length_eq ▸ allocation_le_length

theorem payment_nonneg (hm : m.Valid) : 0 ≤ payment m bid competing := price_nonneg hm _

@[simp] theorem payment_zeroBid : payment m (zeroBid m) competing = 0 := cost_zeroBid _

theorem payment_le_demand (hv : ValidValues m v) (h : IsStrategy m v bid) :
    payment m bid competing ≤ m.demand :=
  le_trans (h.cost_le_worth h.allocation_le)
    (le_trans (worth_le_units hv h.allocation_le) (cast_le h.allocation_le))

theorem utility_nonneg (hm : m.Valid) (h : IsStrategy m v bid) : 0 ≤ utility m v bid competing := by
  have : payment m bid competing ≤ _ := h.cost_le_worth h.allocation_le
  have := mul_le_mul_right hm.alpha_le_one (payment_nonneg (bid := bid) (competing := competing) hm)
  rw [utility]
  grind

theorem utility_le_demand (hm : m.Valid) (hv : ValidValues m v) (h : IsStrategy m v bid) :
    utility m v bid competing ≤ m.demand := by
  have won : allocation m bid competing ≤ m.demand := h.allocation_le
  have := le_trans (worth_le_units hv won) (cast_le won)
  have := mul_nonneg hm.alpha_nonneg (payment_nonneg (bid := bid) (competing := competing) hm)
  rw [utility]
  grind

end Paybid
