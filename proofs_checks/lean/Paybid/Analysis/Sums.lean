import Paybid.Numbers

/-! # Finite sums over lists -/

namespace Paybid
open Lean.Grind

variable {ι κ R : Type} [OrderedField R] {xs ys : List ι} {f g : ι → R}

@[simp] theorem sum_nil (f : ι → R) : sumOver [] f = 0 := rfl

@[simp] theorem sum_cons (x : ι) (xs : List ι) (f : ι → R) :
    sumOver (x :: xs) f = f x + sumOver xs f := rfl

theorem sum_singleton (x : ι) (f : ι → R) : sumOver [x] f = f x := Semiring.add_zero _

theorem sum_append (xs ys : List ι) (f : ι → R) :
    sumOver (xs ++ ys) f = sumOver xs f + sumOver ys f := by
  induction xs <;> simp only [List.nil_append, List.cons_append, sum_nil, sum_cons] <;> grind

theorem sum_map (xs : List κ) (g : κ → ι) (f : ι → R) :
    sumOver (xs.map g) f = ∑ x ∈ xs, f (g x) := by
  simp [sumOver, Function.comp_def]

theorem sum_flatMap (xs : List κ) (g : κ → List ι) (f : ι → R) :
    sumOver (xs.flatMap g) f = ∑ x ∈ xs, sumOver (g x) f := by
  induction xs <;> simp [sum_append, *]

theorem sum_filter (xs : List ι) (p : ι → Bool) (f : ι → R) :
    sumOver (xs.filter p) f = ∑ x ∈ xs, if p x then f x else 0 := by
  induction xs with
  | nil => rfl
  | cons x xs ih => by_cases h : p x <;> simp [h, ih, AddCommMonoid.zero_add]

theorem sum_congr (h : ∀ x ∈ xs, f x = g x) : sumOver xs f = sumOver xs g :=
  congrArg List.sum (List.map_congr_left h)

theorem sum_perm (h : xs.Perm ys) (f : ι → R) : sumOver xs f = sumOver ys f := by
  induction h <;> (try simp only [sum_cons]) <;> grind

theorem sum_const (xs : List ι) (c : R) : ∑ _x ∈ xs, c = xs.length * c := by
  induction xs <;> simp only [sum_nil, sum_cons, List.length, cast_succ, cast_zero] <;> grind

@[simp] theorem sum_zero (xs : List ι) : ∑ _x ∈ xs, (0 : R) = 0 := by
  rw [sum_const, Semiring.mul_zero]

theorem sum_eq_zero (h : ∀ x ∈ xs, f x = 0) : sumOver xs f = 0 := (sum_congr h).trans (sum_zero xs)

theorem sum_add (xs : List ι) (f g : ι → R) :
    ∑ x ∈ xs, (f x + g x) = sumOver xs f + sumOver xs g := by
  induction xs <;> simp only [sum_nil, sum_cons] <;> grind

theorem sum_sub (xs : List ι) (f g : ι → R) :
    ∑ x ∈ xs, (f x - g x) = sumOver xs f - sumOver xs g := by
  induction xs <;> simp only [sum_nil, sum_cons] <;> grind

theorem sum_neg (xs : List ι) (f : ι → R) : ∑ x ∈ xs, -f x = -sumOver xs f := by
  induction xs <;> simp only [sum_nil, sum_cons] <;> grind

theorem sum_mul_left (xs : List ι) (c : R) (f : ι → R) : ∑ x ∈ xs, c * f x = c * sumOver xs f := by
  induction xs <;> simp only [sum_nil, sum_cons] <;> grind

theorem sum_mul_right (xs : List ι) (f : ι → R) (c : R) : ∑ x ∈ xs, f x * c = sumOver xs f * c := by
  induction xs <;> simp only [sum_nil, sum_cons] <;> grind

theorem sum_div (xs : List ι) (f : ι → R) (c : R) : ∑ x ∈ xs, f x / c = sumOver xs f / c := by
  simp only [Field.div_eq_mul_inv, sum_mul_right]

theorem sum_comm (xs : List ι) (ys : List κ) (f : ι → κ → R) :
    ∑ x ∈ xs, ∑ y ∈ ys, f x y = ∑ y ∈ ys, ∑ x ∈ xs, f x y := by
  induction xs <;> simp [sum_add, *]

/-- A sum with one term that is not zero. -/
theorem sum_ite_eq [DecidableEq ι] {a : ι} (distinct : xs.Nodup) (ha : a ∈ xs) (f : ι → R) :
    ∑ x ∈ xs, (if x = a then f x else 0) = f a := by
  rw [sum_perm (List.perm_cons_erase ha), sum_cons, if_pos rfl, sum_eq_zero, Semiring.add_zero]
  exact fun x hx => if_neg (distinct.mem_erase_iff.mp hx).1

theorem sum_le_sum (h : ∀ x ∈ xs, f x ≤ g x) : sumOver xs f ≤ sumOver xs g := by
  induction xs with
  | nil => exact le_refl _
  | cons x xs ih => exact add_le_add (h x (by simp)) (ih fun y hy => h y (by simp [hy]))

theorem sum_nonneg (h : ∀ x ∈ xs, 0 ≤ f x) : 0 ≤ sumOver xs f :=
  sum_zero (R := R) xs ▸ sum_le_sum h

theorem sum_le_length_mul {c : R} (h : ∀ x ∈ xs, f x ≤ c) : sumOver xs f ≤ xs.length * c :=
  sum_const xs c ▸ sum_le_sum h

theorem le_sum_of_mem {a : ι} (h : ∀ x ∈ xs, 0 ≤ f x) (ha : a ∈ xs) : f a ≤ sumOver xs f := by
  obtain ⟨before, after, rfl⟩ := List.append_of_mem ha
  have := sum_nonneg (xs := before) (f := f) fun x hx => h x (by simp [hx])
  have := sum_nonneg (xs := after) (f := f) fun x hx => h x (by simp [hx])
  rw [sum_append, sum_cons]
  clear h ha; grind

theorem sum_pos (h : ∀ x ∈ xs, 0 < f x) (nonempty : xs ≠ []) : 0 < sumOver xs f := by
  obtain ⟨a, ha⟩ := List.exists_mem_of_ne_nil xs nonempty
  exact Std.lt_of_lt_of_le (h a ha) (le_sum_of_mem (fun x hx => le_of_lt (h x hx)) ha)

@[simp] theorem sum_range_zero (f : Nat → R) : sumOver (List.range 0) f = 0 := rfl

theorem sum_range_succ (n : Nat) (f : Nat → R) :
    sumOver (List.range (n + 1)) f = sumOver (List.range n) f + f n := by
  rw [List.range_succ, sum_append, sum_singleton]

theorem sum_range_succ_first (n : Nat) (f : Nat → R) :
    sumOver (List.range (n + 1)) f = f 0 + ∑ t < n, f (t + 1) := by
  rw [List.range_succ_eq_map, sum_cons, sum_map]

theorem sum_range_const (n : Nat) (c : R) : ∑ _t < n, c = n * c := by
  rw [sum_const, List.length_range]

end Paybid
