import Paybid.Numbers

/-! # Cube roots, for the rates of order T^(-1/3) -/

namespace Paybid
open Lean.Grind

variable {R : Type} [Numbers R]

theorem rpow_third_cubed {x : R} (h : 0 < x) :
    rpow x (1 / 3) * rpow x (1 / 3) * rpow x (1 / 3) = x := by
  simp only [rpow, ← exp_add]
  exact (congrArg exp (by clear h; grind only)).trans (exp_log h)

theorem le_of_cube_le {a b : R} (nonneg : 0 ≤ b) (h : a * a * a ≤ b * b * b) : a ≤ b :=
  Std.not_lt.mp fun more => by
    have positive := Std.lt_of_le_of_lt nonneg more
    have square := mul_le_mul (le_of_lt more) (le_of_lt more) nonneg nonneg
    have := mul_le_mul_right square nonneg
    have := mul_pos (mul_pos positive positive) (OrderedAdd.sub_pos_iff.mpr more)
    grind only

end Paybid
