import Paybid.Analysis.Sums
import Paybid.Model.Auction
/-! # Prices, values, and the list of strategies -/
namespace Paybid
open Lean.Grind

variable {R : Type} [OrderedField R] {m : Market R} {v : Values R} {bid : Bid}

@[simp] theorem price_zero : price m 0 = 0 := by rw [price, cast_zero, Semiring.zero_mul]

theorem price_add (a b : Nat) : price m (a + b) = price m a + price m b := by
  simp only [price, cast_add, Semiring.right_distrib]

theorem price_le_price (hm : m.Valid) {a b : Nat} (h : a ≤ b) : price m a ≤ price m b :=
  mul_le_mul_right (cast_le h) (le_of_lt hm.tick_pos)

theorem price_nonneg (hm : m.Valid) (a : Nat) : 0 ≤ price m a :=
  price_zero (m := m) ▸ price_le_price hm (Nat.zero_le a)

theorem price_le_one (hm : m.Valid) {a : Nat} (h : a ≤ m.top) : price m a ≤ 1 :=
  le_trans (price_le_price hm h) hm.top_le

@[simp] theorem worth_zero : worth v 0 = 0 := rfl

theorem worth_succ (units : Nat) : worth v (units + 1) = worth v units + v units :=
  sum_range_succ _ _

theorem worth_nonneg (hv : ValidValues m v) {units : Nat} (h : units ≤ m.demand) :
    0 ≤ worth v units :=
  sum_nonneg fun j hj => hv.nonneg j (Nat.lt_of_lt_of_le (List.mem_range.mp hj) h)

theorem worth_le_worth_ones (hv : ValidValues m v) {units : Nat} (h : units ≤ m.demand) :
    worth v units ≤ worth (fun _ => 1) units :=
  sum_le_sum fun j hj => hv.le_one j (Nat.lt_of_lt_of_le (List.mem_range.mp hj) h)

theorem worth_le_units (hv : ValidValues m v) {units : Nat} (h : units ≤ m.demand) :
    worth v units ≤ units := by
  have := worth_le_worth_ones hv h
  rwa [worth.eq_1 (fun _ => 1), sum_range_const, Semiring.mul_one] at this

theorem sum_take_succ (bid : Bid) (j : Nat) :
    (bid.take (j + 1)).sum = (bid.take j).sum + bid.getD j 0 := by
  rw [List.take_add_one, List.sum_append, List.getD_eq_getElem?_getD]
  cases bid[j]? <;> simp

@[simp] theorem cost_zero : cost m bid 0 = 0 := price_zero

theorem cost_succ (j : Nat) : cost m bid (j + 1) = cost m bid j + price m (bid.getD j 0) := by
  rw [cost, sum_take_succ, price_add, cost]

theorem cost_eq_sum (units : Nat) : cost m bid units = ∑ j < units, price m (bid.getD j 0) := by
  induction units with
  | zero => exact cost_zero
  | succ j ih => rw [cost_succ, sum_range_succ, ih]

@[simp] theorem cost_zeroBid (units : Nat) : cost m (zeroBid m) units = 0 := by
  simp [cost, zeroBid]

theorem mem_bidVectors {cap units : Nat} :
    bid ∈ bidVectors cap units ↔
      bid.length = units ∧ (∀ b ∈ bid, b ≤ cap) ∧ bid.Pairwise (· ≥ ·) := by
  induction units generalizing cap bid with
  | zero => cases bid <;> simp [bidVectors]
  | succ units ih =>
    cases bid with
    | nil => simp [bidVectors]
    | cons b rest =>
      have : b :: rest ∈ bidVectors cap (units + 1) ↔ b < cap + 1 ∧ rest ∈ bidVectors b units := by
        simp [bidVectors]
      rw [this, ih]
      simp only [List.length_cons, List.forall_mem_cons, List.pairwise_cons]
      grind

theorem nodup_bidVectors (cap units : Nat) : (bidVectors cap units).Nodup := by
  induction units generalizing cap with
  | zero => simp [bidVectors]
  | succ units ih =>
    refine List.pairwise_flatMap.mpr ⟨fun b _ => (ih b).map _ (by simp), List.nodup_range.imp ?_⟩
    simp +contextual

/-- The list `strategies` has exactly the strategies. -/
theorem mem_strategies : bid ∈ strategies m v ↔ IsStrategy m v bid := by
  simp only [strategies, List.mem_filter, mem_bidVectors, decide_eq_true_eq]
  exact ⟨fun ⟨⟨a, b, c⟩, d⟩ => ⟨a, b, c, d⟩, fun ⟨a, b, c, d⟩ => ⟨⟨a, b, c⟩, d⟩⟩

theorem nodup_strategies : (strategies m v).Nodup := (nodup_bidVectors _ _).filter _

theorem length_strategies_le : (strategies m v).length ≤ (bidVectors m.top m.demand).length :=
  List.length_filter_le _ _

theorem zeroBid_isStrategy (hv : ValidValues m v) : IsStrategy m v (zeroBid m) where
  length_eq := List.length_replicate
  le_top := by simp +contextual [zeroBid]
  nonincreasing := by simp [zeroBid]
  noOverbid j hj := by rw [cost_zeroBid]; exact worth_nonneg hv hj

theorem strategies_ne_nil (hv : ValidValues m v) : strategies m v ≠ [] :=
  List.ne_nil_of_mem (mem_strategies.mpr (zeroBid_isStrategy hv))

theorem IsStrategy.cost_le_worth (h : IsStrategy m v bid) {units : Nat} (hu : units ≤ m.demand) :
    cost m bid units ≤ worth v units := by
  cases units with
  | zero => exact le_of_eq cost_zero
  | succ j => exact h.noOverbid j hu

theorem IsStrategy.getD_le_top (h : IsStrategy m v bid) (j : Nat) : bid.getD j 0 ≤ m.top := by
  rw [List.getD_eq_getElem?_getD]
  cases found : bid[j]? with
  | none => exact Nat.zero_le _
  | some b => exact h.le_top b (List.mem_of_getElem? found)

end Paybid
