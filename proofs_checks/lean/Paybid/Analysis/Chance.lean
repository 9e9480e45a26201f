import Paybid.Analysis.Sums

/-! # Expected values over finite distributions -/

namespace Paybid
open Lean.Grind

variable {α β ι R : Type} [OrderedField R] {d : Dist R α} {f g : α → R}

/-- No chance is negative, and the chances add up to 1. -/
structure IsDist (d : Dist R α) : Prop where
  nonneg : ∀ p ∈ d, 0 ≤ p.2
  total : ∑ p ∈ d, p.2 = 1

theorem indicator_nonneg (condition : Prop) [Decidable condition] :
    (0 : R) ≤ indicator condition := by unfold indicator; grind

theorem indicator_le_one (condition : Prop) [Decidable condition] :
    indicator condition ≤ (1 : R) := by unfold indicator; grind

/-! ## Linearity -/

theorem expect_congr (h : ∀ p ∈ d, f p.1 = g p.1) : expect d f = expect d g :=
  sum_congr fun p hp => by rw [h p hp]

theorem expect_add (d : Dist R α) (f g : α → R) :
    expect d (fun x => f x + g x) = expect d f + expect d g := by
  simp only [expect, Semiring.left_distrib, sum_add]

theorem expect_sub (d : Dist R α) (f g : α → R) :
    expect d (fun x => f x - g x) = expect d f - expect d g := by
  simp only [expect, ← sum_sub]; exact sum_congr fun _ _ => by grind

theorem expect_neg (d : Dist R α) (f : α → R) : expect d (fun x => -f x) = -expect d f := by
  simp only [expect, Ring.mul_neg, sum_neg]

theorem expect_mul_left (d : Dist R α) (c : R) (f : α → R) :
    expect d (fun x => c * f x) = c * expect d f := by
  simp only [expect, ← sum_mul_left]; exact sum_congr fun _ _ => by grind

theorem expect_mul_right (d : Dist R α) (f : α → R) (c : R) :
    expect d (fun x => f x * c) = expect d f * c := by
  simp only [expect, ← Semiring.mul_assoc, sum_mul_right]

theorem expect_div (d : Dist R α) (f : α → R) (c : R) :
    expect d (fun x => f x / c) = expect d f / c := by
  simp only [Field.div_eq_mul_inv, expect_mul_right]

@[simp] theorem expect_zero (d : Dist R α) : expect d (fun _ => 0) = 0 := by
  simp only [expect, Semiring.mul_zero, sum_zero]

theorem expect_sum (d : Dist R α) (xs : List ι) (f : α → ι → R) :
    expect d (fun x => ∑ i ∈ xs, f x i) = ∑ i ∈ xs, expect d fun x => f x i := by
  simp only [expect, ← sum_mul_left]; exact sum_comm ..

theorem expect_comm (d : Dist R α) (e : Dist R β) (f : α → β → R) :
    (expect d fun x => expect e fun y => f x y) = expect e fun y => expect d fun x => f x y :=
  (expect_sum d e _).trans (sum_congr fun _ _ => expect_mul_left ..)

theorem IsDist.expect_const (h : IsDist d) (c : R) : expect d (fun _ => c) = c := by
  rw [expect, sum_mul_right, h.total, Semiring.one_mul]

/-! ## Order -/

theorem IsDist.expect_le_expect (h : IsDist d) (le : ∀ p ∈ d, f p.1 ≤ g p.1) :
    expect d f ≤ expect d g :=
  sum_le_sum fun p hp => mul_le_mul_left (le p hp) (h.nonneg p hp)

theorem IsDist.expect_mono (h : IsDist d) (le : ∀ x, f x ≤ g x) : expect d f ≤ expect d g :=
  h.expect_le_expect fun p _ => le p.1

theorem IsDist.expect_le (h : IsDist d) {c : R} (le : ∀ p ∈ d, f p.1 ≤ c) : expect d f ≤ c :=
  h.expect_const c ▸ h.expect_le_expect (g := fun _ => c) le

theorem IsDist.le_expect (h : IsDist d) {c : R} (le : ∀ p ∈ d, c ≤ f p.1) : c ≤ expect d f :=
  h.expect_const c ▸ h.expect_le_expect (f := fun _ => c) le

/-- Where no term is negative, one outcome's term is at most the expected value. -/
theorem IsDist.term_le_expect (h : IsDist d) (nonneg : ∀ p ∈ d, 0 ≤ f p.1) {p : α × R}
    (member : p ∈ d) : p.2 * f p.1 ≤ expect d f :=
  le_sum_of_mem (f := fun p => p.2 * f p.1) (fun p hp => mul_nonneg (h.nonneg p hp) (nonneg p hp))
    member

theorem IsDist.chance_nonneg (h : IsDist d) (event : α → Prop) [DecidablePred event] :
    0 ≤ chance d event := h.le_expect fun _ _ => indicator_nonneg _

theorem IsDist.chance_le_one (h : IsDist d) (event : α → Prop) [DecidablePred event] :
    chance d event ≤ 1 := h.expect_le fun _ _ => indicator_le_one _

/-! ## The ways to make a distribution -/

@[simp] theorem expect_certain (x : α) (f : α → R) : expect (certain x) f = f x := by
  rw [expect, certain, sum_singleton, Semiring.one_mul]

theorem expect_scaled (c : R) (d : Dist R α) (f : α → R) :
    expect (scaled c d) f = c * expect d f := by
  simp only [expect, scaled, sum_map, Semiring.mul_assoc, sum_mul_left]

theorem expect_andThen (d : Dist R α) (next : α → Dist R β) (f : β → R) :
    expect (andThen d next) f = expect d fun x => expect (next x) f :=
  (sum_flatMap ..).trans (sum_congr fun _ _ => expect_scaled ..)

theorem expect_mix (delta : R) (usual rare : Dist R α) (f : α → R) :
    expect (mix delta usual rare) f = (1 - delta) * expect usual f + delta * expect rare f := by
  rw [← expect_scaled, ← expect_scaled]; exact sum_append ..

theorem expect_uniform (items : List α) (f : α → R) :
    expect (uniform items) f = sumOver items f / items.length := by
  simp only [expect, uniform, sum_map, sum_mul_left]
  rw [Field.div_mul, Semiring.one_mul]

theorem mem_certain {x : α} {p : α × R} : p ∈ certain x ↔ p = (x, 1) := List.mem_singleton

theorem mem_scaled {c : R} {q : α × R} : q ∈ scaled c d ↔ ∃ p ∈ d, (p.1, c * p.2) = q :=
  List.mem_map

theorem mem_andThen {next : α → Dist R β} {r : β × R} :
    r ∈ andThen d next ↔ ∃ p ∈ d, ∃ q ∈ next p.1, (q.1, p.2 * q.2) = r := by
  simp only [andThen, List.mem_flatMap, mem_scaled]

theorem isDist_of_expect_one (nonneg : ∀ p ∈ d, 0 ≤ p.2) (one : expect d (fun _ => 1) = 1) :
    IsDist d := ⟨nonneg, by simpa only [expect, Semiring.mul_one] using one⟩

theorem isDist_certain (x : α) : IsDist (certain x : Dist R α) :=
  isDist_of_expect_one (fun _ h => mem_certain.mp h ▸ zero_le_one) (expect_certain ..)

theorem isDist_uniform {items : List α} (nonempty : items ≠ []) :
    IsDist (uniform items : Dist R α) := by
  have many := cast_pos (R := R) (List.length_pos_iff.mpr nonempty)
  refine isDist_of_expect_one (fun p hp => ?_) ?_
  · obtain ⟨_, _, rfl⟩ := List.mem_map.mp hp
    exact le_of_lt (div_pos zero_lt_one many)
  · rw [expect_uniform, sum_const, Semiring.mul_one, Field.div_eq_mul_inv,
      Field.mul_inv_cancel (ne_of_gt many)]

theorem IsDist.andThen (h : IsDist d) {next : α → Dist R β} (each : ∀ p ∈ d, IsDist (next p.1)) :
    IsDist (andThen d next) := by
  refine isDist_of_expect_one (fun r hr => ?_) ?_
  · obtain ⟨p, hp, q, hq, rfl⟩ := mem_andThen.mp hr
    exact mul_nonneg (h.nonneg p hp) ((each p hp).nonneg q hq)
  · rw [expect_andThen, expect_congr (g := fun _ => 1) fun p hp => (each p hp).expect_const 1,
      h.expect_const]

theorem IsDist.mix {usual rare : Dist R α} {delta : R} (h : IsDist usual) (h' : IsDist rare)
    (low : 0 ≤ delta) (high : delta ≤ 1) : IsDist (mix delta usual rare) := by
  refine isDist_of_expect_one (fun q hq => ?_) ?_
  · rcases List.mem_append.mp hq with hq | hq <;> obtain ⟨p, hp, rfl⟩ := mem_scaled.mp hq
    · exact mul_nonneg (OrderedAdd.sub_nonneg_iff.mpr high) (h.nonneg p hp)
    · exact mul_nonneg low (h'.nonneg p hp)
  · rw [expect_mix, h.expect_const, h'.expect_const]; grind

end Paybid
