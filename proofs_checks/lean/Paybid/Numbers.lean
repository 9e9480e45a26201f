import Paybid.Operations

/-!
# Numbers

The theorems hold in any ordered field with an `exp` and a `log` that obey the three laws of
`Numbers`. The reals are one. Nothing else is assumed: no limits, no derivatives, and not even that
every number is below some natural number.

`grind` proves identities of fields and linear inequalities. For a product or a quotient in an
inequality, give it one of the lemmas below.
-/

namespace Paybid
open Lean.Grind

/-- A field with a linear order that respects sums and products. -/
class OrderedField (R : Type) extends
    Field R, LE R, LT R, Std.IsLinearOrder R, Std.LawfulOrderLT R, OrderedRing R where
  decidableLE : DecidableLE R
  decidableLT : DecidableLT R

attribute [reducible, instance 100] OrderedField.decidableLE OrderedField.decidableLT
attribute [instance 100] Semiring.natCast Ring.intCast

instance : OrderedField Rat where
  decidableLE := inferInstance
  decidableLT := inferInstance

/-- All that the theorems assume of numbers. -/
class Numbers (R : Type) extends OrderedField R, ExpLog R where
  exp_add : ∀ x y : R, exp (x + y) = exp x * exp y
  one_add_le_exp : ∀ x : R, 1 + x ≤ exp x
  exp_log : ∀ {y : R}, 0 < y → exp (log y) = y

export Numbers (exp_add one_add_le_exp exp_log)

section Order
variable {R : Type} [OrderedField R] {a b c d : R}

theorem le_refl (a : R) : a ≤ a := Std.le_refl a
theorem le_trans (h : a ≤ b) (h' : b ≤ c) : a ≤ c := Std.le_trans h h'
theorem le_of_lt (h : a < b) : a ≤ b := Std.le_of_lt h
theorem le_of_eq (h : a = b) : a ≤ b := h ▸ le_refl a
theorem ne_of_gt (h : b < a) : a ≠ b := Preorder.ne_of_gt h
theorem zero_lt_one : (0 : R) < 1 := OrderedRing.zero_lt_one
theorem zero_le_one : (0 : R) ≤ 1 := le_of_lt zero_lt_one
theorem add_le_add (h : a ≤ b) (h' : c ≤ d) : a + c ≤ b + d := OrderedAdd.add_le_add h h'

theorem mul_pos (ha : 0 < a) (hb : 0 < b) : 0 < a * b := OrderedRing.mul_pos ha hb
theorem mul_nonneg (ha : 0 ≤ a) (hb : 0 ≤ b) : 0 ≤ a * b := OrderedRing.mul_nonneg ha hb

theorem mul_self_nonneg (a : R) : 0 ≤ a * a := by
  simpa [Semiring.pow_two] using OrderedRing.sq_nonneg (a := a)

theorem mul_le_mul_left (h : a ≤ b) (hc : 0 ≤ c) : c * a ≤ c * b :=
  OrderedRing.mul_le_mul_of_nonneg_left h hc

theorem mul_le_mul_right (h : a ≤ b) (hc : 0 ≤ c) : a * c ≤ b * c :=
  OrderedRing.mul_le_mul_of_nonneg_right h hc

theorem mul_le_mul (h : a ≤ b) (h' : c ≤ d) (ha : 0 ≤ a) (hc : 0 ≤ c) : a * c ≤ b * d :=
  le_trans (mul_le_mul_right h hc) (mul_le_mul_left h' (le_trans ha h))

theorem le_of_mul_le_mul_left (h : c * a ≤ c * b) (hc : 0 < c) : a ≤ b :=
  (Field.IsOrdered.mul_le_mul_iff_of_pos_left hc).mp h

theorem le_of_mul_self_le (h : a * a ≤ b * b) (hb : 0 ≤ b) : a ≤ b := by
  have := @mul_pos R _ (a - b) (a + b)
  grind

theorem inv_pos (h : 0 < a) : 0 < a⁻¹ := Field.IsOrdered.inv_pos_iff.mpr h
theorem inv_nonneg (h : 0 ≤ a) : 0 ≤ a⁻¹ := Field.IsOrdered.inv_nonneg_iff.mpr h

theorem div_pos (ha : 0 < a) (hb : 0 < b) : 0 < a / b :=
  Field.div_eq_mul_inv a b ▸ mul_pos ha (inv_pos hb)

theorem div_nonneg (ha : 0 ≤ a) (hb : 0 ≤ b) : 0 ≤ a / b :=
  Field.div_eq_mul_inv a b ▸ mul_nonneg ha (inv_nonneg hb)

theorem div_mul_cancel (a : R) (hb : 0 < b) : a / b * b = a := Field.div_mul_cancel (ne_of_gt hb)

theorem le_div_iff (hc : 0 < c) : a ≤ b / c ↔ a * c ≤ b := by
  rw [Field.div_eq_mul_inv, Field.IsOrdered.le_mul_inv_iff_mul_le _ _ hc]

theorem div_le_iff (hc : 0 < c) : a / c ≤ b ↔ a ≤ b * c := by
  rw [← Field.IsOrdered.mul_le_mul_iff_of_pos_right hc, div_mul_cancel a hc]

theorem div_le_div_right (h : a ≤ b) (hc : 0 ≤ c) : a / c ≤ b / c := by
  simpa only [Field.div_eq_mul_inv] using mul_le_mul_right h (inv_nonneg hc)

theorem div_le_div_left (ha : 0 ≤ a) (hb : 0 < b) (h : b ≤ c) : a / c ≤ a / b := by
  have hc : 0 < c := Std.lt_of_lt_of_le hb h
  have := mul_le_mul_left h (div_nonneg ha (le_of_lt hb))
  rwa [div_mul_cancel a hb, ← div_le_iff hc] at this

@[simp] theorem cast_zero : ((0 : Nat) : R) = 0 := Semiring.natCast_zero
@[simp] theorem cast_one : ((1 : Nat) : R) = 1 := Semiring.natCast_one
theorem cast_add (m n : Nat) : ((m + n : Nat) : R) = m + n := Semiring.natCast_add m n
theorem cast_succ (n : Nat) : ((n + 1 : Nat) : R) = n + 1 := by rw [cast_add, cast_one]
theorem cast_mul (m n : Nat) : ((m * n : Nat) : R) = m * n := Semiring.natCast_mul m n
theorem cast_nonneg (n : Nat) : (0 : R) ≤ n := OrderedRing.natCast_nonneg
theorem cast_pos {n : Nat} (h : 0 < n) : (0 : R) < n := OrderedRing.pos_natCast_of_pos n h
theorem cast_le {m n : Nat} (h : m ≤ n) : (m : R) ≤ n := OrderedRing.natCast_le_natCast_of_le m n h
theorem one_le_cast {n : Nat} (h : 0 < n) : (1 : R) ≤ n := cast_one (R := R) ▸ cast_le h

end Order

section ExpLog
variable {R : Type} [Numbers R] {x y : R}

@[simp] theorem exp_zero : exp (0 : R) = 1 := by
  have idempotent := exp_add (0 : R) 0
  have := one_add_le_exp (0 : R)
  rw [Semiring.add_zero] at idempotent
  have := Field.of_mul_eq_zero (a := exp (0 : R)) (b := exp 0 - 1) (by grind)
  grind

theorem exp_mul_exp_neg (x : R) : exp x * exp (-x) = 1 := by
  rw [← exp_add, AddCommGroup.add_neg_cancel, exp_zero]

theorem exp_pos (x : R) : 0 < exp x := by
  have square : exp x = exp (x / 2) * exp (x / 2) := by rw [← exp_add]; congr 1; grind
  have nonneg : 0 ≤ exp x := square ▸ mul_self_nonneg _
  have nonzero : exp x ≠ 0 := by have := exp_mul_exp_neg x; grind
  clear square; grind

theorem exp_nonneg (x : R) : 0 ≤ exp x := le_of_lt (exp_pos x)

theorem exp_neg (x : R) : exp (-x) = (exp x)⁻¹ :=
  Field.eq_inv_of_mul_eq_one (by rw [CommSemiring.mul_comm, exp_mul_exp_neg])

theorem exp_sub (x y : R) : exp (x - y) = exp x / exp y := by
  rw [Ring.sub_eq_add_neg, exp_add, exp_neg, Field.div_eq_mul_inv]

/-- `exp` lies above each of its tangents. -/
theorem exp_tangent (x y : R) : exp x * (1 + (y - x)) ≤ exp y := by
  have := mul_le_mul_left (one_add_le_exp (y - x)) (exp_nonneg x)
  rwa [← exp_add, show x + (y - x) = y by grind] at this

theorem exp_lt_exp (h : x < y) : exp x < exp y := by
  have := exp_tangent x y
  have := mul_pos (exp_pos x) (show 0 < y - x by grind)
  grind

theorem exp_le_exp_iff : exp x ≤ exp y ↔ x ≤ y := by
  have := @exp_lt_exp R _ x y
  have := @exp_lt_exp R _ y x
  by_cases x = y <;> grind

theorem exp_le_exp (h : x ≤ y) : exp x ≤ exp y := exp_le_exp_iff.mpr h
theorem exp_le_one (h : x ≤ 0) : exp x ≤ 1 := exp_zero (R := R) ▸ exp_le_exp h
theorem one_le_exp (h : 0 ≤ x) : 1 ≤ exp x := exp_zero (R := R) ▸ exp_le_exp h

theorem exp_injective (h : exp x = exp y) : x = y :=
  Std.le_antisymm (exp_le_exp_iff.mp (le_of_eq h)) (exp_le_exp_iff.mp (le_of_eq h.symm))

theorem exp_mul_one_sub_le (x : R) : exp x * (1 - x) ≤ 1 := by
  have := exp_tangent x 0
  rw [exp_zero] at this
  grind

theorem exp_neg_le_quadratic (h : 0 ≤ x) : exp (-x) ≤ 1 - x + x * x := by
  have := exp_mul_one_sub_le (-x)
  have := mul_nonneg h (mul_self_nonneg x)
  exact le_of_mul_le_mul_left (c := 1 + x) (by grind) (by grind)

@[simp] theorem log_exp (x : R) : log (exp x) = x := exp_injective (exp_log (exp_pos x))
@[simp] theorem log_one : log (1 : R) = 0 := by rw [← exp_zero, log_exp]

theorem log_mul (hx : 0 < x) (hy : 0 < y) : log (x * y) = log x + log y :=
  exp_injective (by rw [exp_add, exp_log hx, exp_log hy, exp_log (mul_pos hx hy)])

theorem log_div (hx : 0 < x) (hy : 0 < y) : log (x / y) = log x - log y :=
  exp_injective (by rw [exp_sub, exp_log hx, exp_log hy, exp_log (div_pos hx hy)])

theorem log_le_iff (hx : 0 < x) : log x ≤ y ↔ x ≤ exp y := by rw [← exp_le_exp_iff, exp_log hx]
theorem le_log_iff (hy : 0 < y) : x ≤ log y ↔ exp x ≤ y := by rw [← exp_le_exp_iff, exp_log hy]

theorem log_le_log (hx : 0 < x) (h : x ≤ y) : log x ≤ log y := by
  rwa [log_le_iff hx, exp_log (Std.lt_of_lt_of_le hx h)]

theorem log_nonneg (h : 1 ≤ x) : 0 ≤ log x := log_one (R := R) ▸ log_le_log zero_lt_one h

theorem log_pos (h : 1 < x) : 0 < log x := by
  have := log_le_iff (x := x) (y := 0) (by grind)
  rw [exp_zero] at this
  grind

theorem log_le_sub_one (hx : 0 < x) : log x ≤ x - 1 := by
  have := one_add_le_exp (log x)
  rw [exp_log hx] at this
  grind

theorem rpow_pos (x y : R) : 0 < rpow x y := exp_pos _
theorem sqrt_pos (x : R) : 0 < sqrt x := exp_pos _

theorem sqrt_mul_self (hx : 0 < x) : sqrt x * sqrt x = x := by
  rw [sqrt, ← exp_add, show log x / 2 + log x / 2 = log x by grind, exp_log hx]

theorem sqrt_mul (hx : 0 < x) (hy : 0 < y) : sqrt (x * y) = sqrt x * sqrt y := by
  simp only [sqrt, ← exp_add, log_mul hx hy]; congr 1; grind

theorem sqrt_div (hx : 0 < x) (hy : 0 < y) : sqrt (x / y) = sqrt x / sqrt y := by
  simp only [sqrt, ← exp_sub, log_div hx hy]; congr 1; grind

theorem sqrt_le_sqrt (hx : 0 < x) (h : x ≤ y) : sqrt x ≤ sqrt y :=
  exp_le_exp (div_le_div_right (log_le_log hx h) (by grind))

@[simp] theorem sqrt_one : sqrt (1 : R) = 1 := by
  rw [sqrt, log_one, show (0 : R) / 2 = 0 by grind, exp_zero]

end ExpLog
end Paybid
