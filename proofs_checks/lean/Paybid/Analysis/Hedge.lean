import Paybid.Analysis.Chance
import Paybid.Analysis.Inequalities
import Paybid.Model.Hedge

/-!
# Hedge over any list of experts, with a rate that does not rise

The proof follows a potential, the soft minimum of the total losses. It starts at 0, gains about
Hedge's expected loss in each round, does not fall when the rate does (Claim 3), and ends within
log N / η of every expert's total.
-/

namespace Paybid.Hedge
open Lean.Grind

variable {ι R : Type} [Numbers R] {xs : List ι} {η : R}

/-- The denominator of Eq. (22), where `L` is each expert's total loss. -/
def weight (xs : List ι) (η : R) (L : ι → R) : R := ∑ x ∈ xs, exp (-(η * L x))

/-- An expert's chance by Eq. (22). -/
def share (xs : List ι) (η : R) (L : ι → R) (x : ι) : R := exp (-(η * L x)) / weight xs η L

/-- The expectation of `f` under Eq. (22). -/
def mean (xs : List ι) (η : R) (L f : ι → R) : R := ∑ x ∈ xs, share xs η L x * f x

/-- Minus the paper's potential Φ. -/
def softmin (xs : List ι) (η : R) (L : ι → R) : R := (log (xs.length : R) - log (weight xs η L)) / η

/-- The losses of the rounds before round `t`, summed. -/
def total (loss : Nat → ι → R) (t : Nat) (x : ι) : R := ∑ s < t, loss s x

theorem total_succ (loss : Nat → ι → R) (t : Nat) :
    total loss (t + 1) = fun x => total loss t x + loss t x :=
  funext fun _ => sum_range_succ _ _

theorem weight_pos (nonempty : xs ≠ []) (η : R) (L : ι → R) : 0 < weight xs η L :=
  sum_pos (fun _ _ => exp_pos _) nonempty

theorem share_pos (nonempty : xs ≠ []) (η : R) (L : ι → R) (x : ι) : 0 < share xs η L x :=
  div_pos (exp_pos _) (weight_pos nonempty η L)

theorem sum_share (nonempty : xs ≠ []) (η : R) (L : ι → R) : sumOver xs (share xs η L) = 1 := by
  have := ne_of_gt (weight_pos nonempty η L)
  exact (sum_div xs _ _).trans (show weight xs η L / weight xs η L = 1 by grind)

theorem hedge_eq (xs : List ι) (η : R) (L : ι → R) :
    hedge xs η L = xs.map fun x => (x, share xs η L x) := by
  simp only [hedge, sum_map, List.map_map]; rfl

theorem expect_hedge (xs : List ι) (η : R) (L f : ι → R) :
    expect (hedge xs η L) f = mean xs η L f := by
  rw [hedge_eq, expect, sum_map]; rfl

theorem mem_hedge {L : ι → R} {p : ι × R} (h : p ∈ hedge xs η L) : p.1 ∈ xs ∧ 0 < p.2 := by
  obtain ⟨x, hx, rfl⟩ := List.mem_map.mp (hedge_eq xs η L ▸ h)
  exact ⟨hx, share_pos (List.ne_nil_of_mem hx) η L x⟩

theorem isDist_hedge (nonempty : xs ≠ []) (η : R) (L : ι → R) : IsDist (hedge xs η L) where
  nonneg _ h := le_of_lt (mem_hedge h).2
  total := by rw [hedge_eq, sum_map]; exact sum_share nonempty η L

theorem mean_le_mean {L f g : ι → R} (h : ∀ x ∈ xs, f x ≤ g x) : mean xs η L f ≤ mean xs η L g :=
  sum_le_sum fun x hx =>
    mul_le_mul_left (h x hx) (le_of_lt (share_pos (List.ne_nil_of_mem hx) η L x))

theorem mean_congr {L f g : ι → R} (h : ∀ x ∈ xs, f x = g x) : mean xs η L f = mean xs η L g :=
  sum_congr fun x hx => by rw [h x hx]

theorem mean_const (nonempty : xs ≠ []) (L : ι → R) (c : R) : mean xs η L (fun _ => c) = c := by
  rw [mean, sum_mul_right, sum_share nonempty, Semiring.one_mul]

theorem mean_add (L f g : ι → R) :
    mean xs η L (fun x => f x + g x) = mean xs η L f + mean xs η L g := by
  simp only [mean, Semiring.left_distrib, sum_add]

theorem mean_mul_left (L f : ι → R) (c : R) :
    mean xs η L (fun x => c * f x) = c * mean xs η L f := by
  simp only [mean, ← sum_mul_left]
  exact sum_congr fun _ _ => by grind

theorem mean_sub (L f g : ι → R) :
    mean xs η L (fun x => f x - g x) = mean xs η L f - mean xs η L g := by
  simp only [mean, ← sum_sub]
  exact sum_congr fun _ _ => by grind

theorem mean_exp_pos (nonempty : xs ≠ []) (L f : ι → R) : 0 < mean xs η L fun x => exp (f x) :=
  sum_pos (fun x _ => mul_pos (share_pos nonempty η L x) (exp_pos _)) nonempty

theorem softmin_zero (xs : List ι) (η : R) : softmin xs η (fun _ => 0) = 0 := by
  simp only [softmin, weight, Semiring.mul_zero, AddCommGroup.neg_zero, exp_zero, sum_const,
    Semiring.mul_one]
  grind

/-- The soft minimum is within log N / η of every expert's total. -/
theorem softmin_le (positive : 0 < η) (L : ι → R) {best : ι} (member : best ∈ xs) :
    softmin xs η L ≤ L best + log (xs.length : R) / η := by
  have : -(η * L best) ≤ log (weight xs η L) :=
    (le_log_iff (weight_pos (List.ne_nil_of_mem member) η L)).mpr
      (le_sum_of_mem (f := fun x => exp (-(η * L x))) (fun _ _ => exp_nonneg _) member)
  rw [softmin, div_le_iff positive, Semiring.right_distrib, div_mul_cancel _ positive]
  grind

theorem le_softmin_iff (nonempty : xs ≠ []) (positive : 0 < η) (L : ι → R) (s : R) :
    s ≤ softmin xs η L ↔ ∑ x ∈ xs, exp (η * (s - L x)) ≤ xs.length := by
  have factor : ∑ x ∈ xs, exp (η * (s - L x)) = exp (s * η) * weight xs η L := by
    rw [weight, ← sum_mul_left]
    exact sum_congr fun x _ => by rw [← exp_add]; congr 1; grind
  rw [softmin, le_div_iff positive, factor, ← exp_log (weight_pos nonempty η L), ← exp_add, log_exp,
    ← le_log_iff (cast_pos (List.length_pos_iff.mpr nonempty))]
  clear factor; grind

/-- Claim 3: lowering the rate does not lower the soft minimum. -/
theorem softmin_le_of_rate_le (nonempty : xs ≠ []) {lower : R} (positive : 0 < lower)
    (falls : lower ≤ η) (L : ι → R) : softmin xs η L ≤ softmin xs lower L := by
  have hη : 0 < η := Std.lt_of_lt_of_le positive falls
  have atRate := (le_softmin_iff nonempty hη L _).mp (le_refl _)
  rw [le_softmin_iff nonempty positive]
  generalize softmin xs η L = s at *
  have low : 0 ≤ lower / η := le_of_lt (div_pos positive hη)
  have high : lower / η ≤ 1 := by rwa [div_le_iff hη, Semiring.one_mul]
  have chords := sum_le_sum (xs := xs) fun x _ => exp_mul_le_chord low high (η * (s - L x))
  simp only [← Semiring.mul_assoc, div_mul_cancel _ hη] at chords
  rw [sum_add, sum_mul_left, sum_const] at chords
  have := mul_le_mul_left atRate low
  generalize lower / η = θ at *
  grind

/-- Claim 3, in the paper's terms. -/
theorem potential_le (nonempty : xs ≠ []) {lower : R} (positive : 0 < lower) (falls : lower ≤ η)
    (L : ι → R) :
    log (weight xs lower L / xs.length) / lower ≤ log (weight xs η L / xs.length) / η := by
  have flipped := softmin_le_of_rate_le nonempty positive falls L
  simp only [log_div (weight_pos nonempty _ L) (cast_pos (List.length_pos_iff.mpr nonempty))]
  simp only [softmin, Field.div_eq_mul_inv] at *
  generalize lower⁻¹ = a, η⁻¹ = b at *
  grind

/-- One round raises the soft minimum by `gain`, if the mean of exp(−η·loss) is small enough. -/
theorem softmin_add_of_mean_exp_le (nonempty : xs ≠ []) (positive : 0 < η) {L loss : ι → R}
    {gain : R} (small : mean xs η L (fun x => exp (-(η * loss x))) ≤ exp (-(η * gain))) :
    softmin xs η L + gain ≤ softmin xs η fun x => L x + loss x := by
  have before := weight_pos nonempty η L
  have ratio : mean xs η L (fun x => exp (-(η * loss x)))
      = weight xs η (fun x => L x + loss x) / weight xs η L := by
    rw [weight, ← sum_div]
    exact sum_congr fun x _ => by rw [share, Field.div_mul, ← exp_add]; congr 2; grind
  rw [← log_le_iff (mean_exp_pos nonempty L _), ratio,
    log_div (weight_pos nonempty η _) before] at small
  rw [softmin, softmin, le_div_iff positive, Semiring.right_distrib, div_mul_cancel _ positive]
  clear ratio; grind

/-- One round, by second moments. `part` may be the loss itself, or any lower estimate of it. -/
theorem softmin_add_second_moment (nonempty : xs ≠ []) (positive : 0 < η) (L : ι → R)
    {loss part : ι → R} (between : ∀ x ∈ xs, 0 ≤ part x ∧ part x ≤ loss x) :
    softmin xs η L + (mean xs η L part - η * mean xs η L fun x => part x * part x)
      ≤ softmin xs η fun x => L x + loss x := by
  refine softmin_add_of_mean_exp_le nonempty positive (le_trans ?_ (one_add_le_exp _))
  have each (x) (hx : x ∈ xs) :
      exp (-(η * loss x)) ≤ 1 - η * part x + η * η * (part x * part x) := by
    have scaled := mul_le_mul_left (between x hx).2 (le_of_lt positive)
    have := exp_le_exp (OrderedAdd.neg_le_iff.mp (by rwa [AddCommGroup.neg_neg]) :
      -(η * loss x) ≤ -(η * part x))
    have := exp_neg_le_quadratic (mul_nonneg (le_of_lt positive) (between x hx).1)
    clear between; grind
  refine le_trans (mean_le_mean each) (le_of_eq ?_)
  rw [mean_add, mean_sub, mean_const nonempty, mean_mul_left, mean_mul_left]
  clear each between; grind

variable {rate : Nat → R} {loss : Nat → ι → R} {T : Nat}

/-- What the rounds add to the soft minimum, each at its own rate, is there at the end. -/
theorem sum_le_softmin (nonempty : xs ≠ []) (rates : Decreasing rate) {gain : Nat → R}
    (round : ∀ t < T, softmin xs (rate t) (total loss t) + gain t
      ≤ softmin xs (rate t) fun x => total loss t x + loss t x) :
    ∑ t < T, gain t ≤ softmin xs (rate (T - 1)) (total loss T) := by
  induction T with
  | zero => exact le_of_eq (softmin_zero xs _).symm
  | succ T ih =>
    have earlier := le_trans (ih fun t ht => round t (by omega))
      (softmin_le_of_rate_le nonempty (rates.pos T) (rates.le (Nat.sub_le T 1)) _)
    rw [sum_range_succ, total_succ]
    exact le_trans (add_le_add earlier (le_refl _)) (round T (by omega))

/-- Eq. (25) with its constants: for losses that are not negative, Hedge's regret is at most
log N / η_T plus the second moments, each times its round's rate. -/
theorem regret_le_second_moments (rates : Decreasing rate)
    (nonneg : ∀ t < T, ∀ x ∈ xs, 0 ≤ loss t x) {best : ι} (member : best ∈ xs) :
    ∑ t < T, mean xs (rate t) (total loss t) (loss t) - total loss T best
      ≤ log (xs.length : R) / rate (T - 1)
        + ∑ t < T, rate t * mean xs (rate t) (total loss t) fun x => loss t x * loss t x := by
  have nonempty := List.ne_nil_of_mem member
  have gained := sum_le_softmin nonempty rates fun t ht =>
    softmin_add_second_moment nonempty (rates.pos t) (total loss t) fun x hx =>
      ⟨nonneg t ht x hx, le_refl _⟩
  have := le_trans gained (softmin_le (rates.pos _) _ member)
  rw [sum_sub] at this
  clear gained nonneg; grind

end Paybid.Hedge
