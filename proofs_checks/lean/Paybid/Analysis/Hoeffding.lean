import Paybid.Analysis.Hedge

/-!
# Hedge's regret with Hoeffding's constant 1/8

Hoeffding's lemma is usually proved with second derivatives, which `Numbers` lacks. Second
differences give it up to an error of 1/m, for every natural m. That error need not be zero in a
field with infinitely small numbers. But the soft minimum of two or more experts stays below its
bound by more than some 1/m, which absorbs the error, so the regret bound is exact.
-/

namespace Paybid.Hedge
open Lean.Grind

variable {ι R : Type} [Numbers R] {xs : List ι} {η : R} {L f : ι → R}

/-- The log of the mean of exp(−h·f). -/
private def cumulant (xs : List ι) (η : R) (L f : ι → R) (h : R) : R :=
  log (mean xs η L fun x => exp (-(h * f x)))

/-- cosh²(d/2) ≤ exp(d² / (4(1 − d))), cleared of fractions. -/
private theorem cosh_squared_le {d : R} (pos : 0 < d) (small : d < 1) :
    (1 + exp (-d)) * (1 + exp (-d)) ≤ 4 * exp (-d) * exp (d * d / (4 * (1 - d))) := by
  have low := one_add_le_exp (-d)
  have high : exp (-d) ≤ 1 := exp_le_one (by grind)
  have scale : 0 < 4 * (1 - d) := by grind
  have κ_nonneg := div_nonneg (mul_self_nonneg d) (le_of_lt scale)
  have κ_eq := div_mul_cancel (d * d) scale
  generalize d * d / (4 * (1 - d)) = κ at *
  have gap : (1 - exp (-d)) * (1 - exp (-d)) ≤ d * d :=
    mul_le_mul (by grind) (by grind) (by grind) (by grind)
  have := mul_le_mul_left low κ_nonneg
  have := mul_le_mul_left (one_add_le_exp κ) (exp_nonneg (-d))
  grind

/-- Kantorovich's inequality, which stands in for "a variance in [0, 1] is at most 1/4". -/
private theorem second_difference_le (nonempty : xs ≠ []) (unit : ∀ x ∈ xs, 0 ≤ f x ∧ f x ≤ 1)
    {d : R} (pos : 0 < d) (small : d < 1) (h : R) :
    cumulant xs η L f (h + d) + cumulant xs η L f (h - d)
      ≤ 2 * cumulant xs η L f h + d * d / (4 * (1 - d)) := by
  have each (x) (hx : x ∈ xs) : exp (-((h + d) * f x)) + exp (-d) * exp (-((h - d) * f x))
      ≤ (1 + exp (-d)) * exp (-(h * f x)) := by
    have low := mul_nonneg (le_of_lt pos) (unit x hx).1
    have high := mul_le_mul_left (unit x hx).2 (le_of_lt pos)
    clear unit
    have left : exp (-(d * f x)) ≤ 1 := exp_le_one (by grind)
    have right : exp (d * f x - d) ≤ 1 := exp_le_one (by grind)
    have product := mul_nonneg (exp_nonneg (-(h * f x)))
      (mul_nonneg (OrderedAdd.sub_nonneg_iff.mpr left) (OrderedAdd.sub_nonneg_iff.mpr right))
    have e₁ : exp (-((h + d) * f x)) = exp (-(h * f x)) * exp (-(d * f x)) := by
      rw [← exp_add]; congr 1; grind
    have e₂ : exp (-d) * exp (-((h - d) * f x)) = exp (-(h * f x)) * exp (d * f x - d) := by
      rw [← exp_add, ← exp_add]; congr 1; grind
    have e₃ : exp (-d) = exp (-(d * f x)) * exp (d * f x - d) := by rw [← exp_add]; congr 1; grind
    rw [e₁, e₂, e₃]
    clear e₁ e₂ e₃; grind
  have summed := mean_le_mean (η := η) (L := L) each
  rw [mean_add, mean_mul_left, mean_mul_left] at summed
  have up := mean_exp_pos (η := η) nonempty L fun x => -((h + d) * f x)
  have down := mean_exp_pos (η := η) nonempty L fun x => -((h - d) * f x)
  have mid := mean_exp_pos (η := η) nonempty L fun x => -(h * f x)
  rw [← exp_le_exp_iff, show ∀ k : R, 2 * k = k + k by grind]
  simp only [cumulant, exp_add, exp_log up, exp_log down, exp_log mid]
  generalize (mean xs η L fun x => exp (-((h + d) * f x))) = a at *
  generalize (mean xs η L fun x => exp (-((h - d) * f x))) = b at *
  generalize (mean xs η L fun x => exp (-(h * f x))) = z at *
  have bound := mul_le_mul_left (cosh_squared_le pos small) (mul_self_nonneg z)
  generalize d * d / (4 * (1 - d)) = κ at *
  clear each unit
  have nonneg : 0 ≤ a + exp (-d) * b := by have := mul_pos (exp_pos (-d)) down; grind
  have squared := mul_le_mul summed summed nonneg nonneg
  have := mul_self_nonneg (a - exp (-d) * b)
  exact le_of_mul_le_mul_left (c := exp (-d)) (by grind) (exp_pos _)

/-- Jensen's inequality for `exp`. -/
private theorem le_cumulant (nonempty : xs ≠ []) (h : R) :
    -h * mean xs η L f ≤ cumulant xs η L f h := by
  rw [cumulant, le_log_iff (mean_exp_pos nonempty L _), ← mean_mul_left]
  refine le_trans (le_of_eq ?_)
    (mean_le_mean fun x _ => exp_tangent (mean xs η L fun x => -h * f x) (-(h * f x)))
  simp only [← Ring.neg_mul, mean_mul_left, mean_add, mean_sub, mean_const nonempty]
  grind

/-- The second differences, summed twice over `n` steps of length `d`. -/
private theorem cumulant_steps_le (nonempty : xs ≠ []) (unit : ∀ x ∈ xs, 0 ≤ f x ∧ f x ≤ 1)
    {d : R} (pos : 0 < d) (small : d < 1) (n : Nat) :
    cumulant xs η L f (n * d)
      ≤ -(n * d * mean xs η L f) + n * (n + 1) / 2 * (d * d / (4 * (1 - d))) := by
  have second := second_difference_le (η := η) (L := L) nonempty unit pos small
  have jensen := le_cumulant (η := η) (L := L) (f := f) nonempty (0 - d)
  have start : cumulant xs η L f 0 = 0 := by
    simp only [cumulant, Semiring.zero_mul, AddCommGroup.neg_zero, exp_zero, mean_const nonempty,
      log_one]
  generalize cumulant xs η L f = K, mean xs η L f = μ, d * d / (4 * (1 - d)) = κ at *
  clear unit
  suffices K (n * d) - K (n * d - d) ≤ -(d * μ) + n * κ
    ∧ K (n * d) ≤ -(n * d * μ) + n * (n + 1) / 2 * κ from this.2
  induction n with
  | zero => rw [cast_zero, Semiring.zero_mul]; clear second; grind
  | succ n ih =>
    have := second (n * d)
    rw [cast_succ, show ((n : R) + 1) * d = n * d + d by grind,
      show (n : R) * d + d - d = n * d by grind]
    clear second jensen start; grind

/-- Hoeffding's lemma, up to 1/m. -/
theorem mean_exp_le (nonempty : xs ≠ []) (unit : ∀ x ∈ xs, 0 ≤ f x ∧ f x ≤ 1) {h : R} (pos : 0 < h)
    (moderate : h ≤ 8) {m : Nat} (hm : 0 < m) :
    mean xs η L (fun x => exp (-(h * f x))) ≤ exp (-(h * (mean xs η L f - h / 8 - 1 / m))) := by
  have one_le := one_le_cast (R := R) hm
  have steps : ((9 * m + 8 : Nat) : R) = 9 * m + 8 := by
    rw [cast_add, cast_mul, ← Semiring.ofNat_eq_natCast 9, ← Semiring.ofNat_eq_natCast 8]
  have many : (0 : R) < 9 * m + 8 := by clear unit; grind
  have d_pos := div_pos pos many
  have d_eq := div_mul_cancel h many
  generalize h / (9 * m + 8) = d at d_pos d_eq
  have small : d < 1 := by have := mul_le_mul_left one_le (le_of_lt d_pos); clear unit; grind
  have bound := cumulant_steps_le (η := η) (L := L) nonempty unit d_pos small (9 * m + 8)
  rw [steps, CommSemiring.mul_comm _ d, d_eq] at bound
  rw [← log_le_iff (mean_exp_pos nonempty L _)]
  refine le_trans bound ?_
  clear bound unit steps
  have w_pos := div_pos zero_lt_one (cast_pos (R := R) hm)
  have w_eq := div_mul_cancel 1 (cast_pos (R := R) hm)
  have κ_eq := div_mul_cancel (d * d) (show 0 < 4 * (1 - d) by grind)
  generalize 1 / (m : R) = w, d * d / (4 * (1 - d)) = κ at *
  have fine : d * (1 + h + 8 * w) ≤ 8 * w := by
    have : h * (1 + h + 8 * w) ≤ 8 * (9 + 8 * w) :=
      mul_le_mul moderate (by grind) (by grind) (by grind)
    refine le_of_mul_le_mul_left ?_ many
    rwa [show (9 * m + 8) * (d * (1 + h + 8 * w)) = h * (1 + h + 8 * w) by grind,
      show (9 * m + 8) * (8 * w) = 8 * (9 + 8 * w) by grind]
  have : (9 * m + 8) * (9 * m + 8 + 1) / 2 * κ ≤ h * (h / 8 + w) := by
    refine le_of_mul_le_mul_left (c := 8 * (1 - d)) ?_ (by grind)
    rw [show 8 * (1 - d) * ((9 * m + 8) * (9 * m + 8 + 1) / 2 * κ) = h * (h + d) by grind]
    have := mul_le_mul_left fine (le_of_lt pos)
    clear d_eq κ_eq w_eq; grind
  clear d_eq κ_eq w_eq; grind

private theorem exists_nat_ge_exp (n : Nat) : ∃ k : Nat, exp (n : R) ≤ k := by
  induction n with
  | zero => exact ⟨1, by rw [cast_zero, exp_zero, cast_one]; exact le_refl _⟩
  | succ n ih =>
    obtain ⟨k, hk⟩ := ih
    have half : exp (1 / 2 : R) ≤ 1 + 1 := by have := exp_mul_one_sub_le (1 / 2 : R); grind
    refine ⟨k * (1 + 1) * (1 + 1), ?_⟩
    rw [cast_succ, show (n : R) + 1 = n + 1 / 2 + 1 / 2 by grind, cast_mul, cast_mul, cast_succ 1,
      cast_one, exp_add]
    exact mul_le_mul (exp_add (n : R) _ ▸ mul_le_mul hk half (exp_nonneg _) (exp_nonneg _)) half
      (exp_nonneg _) (exp_nonneg _)

/-- With a second expert, `softmin_le` has room to spare for `T` errors of 1/m. -/
private theorem softmin_add_le {T : Nat} (two : 2 ≤ xs.length) (positive : 0 < η) (moderate : η ≤ 8)
    (range : ∀ x ∈ xs, 0 ≤ L x ∧ L x ≤ T) {best : ι} (member : best ∈ xs) :
    ∃ m : Nat, 0 < m ∧ softmin xs η L + T * (1 / m) ≤ L best + log (xs.length : R) / η := by
  obtain ⟨k, hk⟩ := exists_nat_ge_exp (R := R) (8 * T)
  refine ⟨(8 * T + 1) * (k + 1), Nat.mul_pos (by omega) (by omega), ?_⟩
  have floor (x) (hx : x ∈ xs) : 0 ≤ exp (-(η * L x)) - exp (-(η * L best)) * exp (-(η * T)) := by
    rw [OrderedAdd.sub_nonneg_iff, ← exp_add, exp_le_exp_iff]
    have := mul_le_mul_left (range x hx).2 (le_of_lt positive)
    have := mul_nonneg (le_of_lt positive) (range best member).1
    clear range; grind
  have others : exp (-(η * L best)) * (1 + exp (-(η * T))) ≤ weight xs η L := by
    have one := le_sum_of_mem floor member
    have := mul_le_mul_right (cast_le (R := R) two)
      (mul_nonneg (exp_nonneg (-(η * L best))) (exp_nonneg (-(η * T))))
    rw [sum_sub, sum_const] at one
    rw [cast_succ 1, cast_one] at this
    clear floor range; unfold weight; grind
  clear floor range
  have k_pos := cast_pos (R := R) k.succ_pos
  have u_pos := div_pos zero_lt_one k_pos
  have u_eq := div_mul_cancel 1 k_pos
  have scaled : η * T ≤ ((8 * T : Nat) : R) := by
    rw [cast_mul, ← Semiring.ofNat_eq_natCast 8]; exact mul_le_mul_right moderate (cast_nonneg T)
  have error : T * (1 / (((8 * T + 1) * (k + 1) : Nat) : R)) * η ≤ 1 / ((k + 1 : Nat) : R) := by
    have n_pos := cast_pos (R := R) (8 * T).succ_pos
    have : η * T / ((8 * T + 1 : Nat) : R) ≤ 1 := by
      rw [div_le_iff n_pos, Semiring.one_mul]; exact le_trans scaled (cast_le (by omega))
    refine le_trans (le_of_eq ?_) (div_le_div_right this (le_of_lt k_pos))
    rw [cast_mul, Field.div_div_left, Field.mul_div, Field.div_mul, Semiring.mul_one,
      CommSemiring.mul_comm η]
  have room : exp (1 / ((k + 1 : Nat) : R)) ≤ 1 + exp (-(η * T)) := by
    have large := mul_le_mul_right (le_trans (exp_le_exp scaled) hk) (exp_nonneg (-(η * T)))
    have k_pos := Std.lt_of_lt_of_le (exp_pos _) hk
    rw [exp_mul_exp_neg] at large
    generalize 1 / ((k + 1 : Nat) : R) = u at *
    have tangent := mul_le_mul_right (exp_mul_one_sub_le u) (cast_nonneg (k + 1))
    clear error others hk scaled
    rw [cast_succ] at u_eq tangent
    rw [show exp u * (1 - u) * (k + 1) = k * exp u by grind] at tangent
    exact le_of_mul_le_mul_left (by clear u_eq; grind) k_pos
  have := le_trans (mul_le_mul_left (le_trans (exp_le_exp error) room) (exp_nonneg _)) others
  rw [← exp_add, ← le_log_iff (weight_pos (List.ne_nil_of_mem member) η L)] at this
  generalize T * (1 / (((8 * T + 1) * (k + 1) : Nat) : R)) = ε at *
  refine le_of_mul_le_mul_left ?_ positive
  rw [CommSemiring.mul_comm η, CommSemiring.mul_comm η, Semiring.right_distrib,
    Semiring.right_distrib, softmin, div_mul_cancel _ positive, div_mul_cancel _ positive]
  clear room error scaled u_eq u_pos k_pos others hk; grind

variable {rate : Nat → R} {loss : Nat → ι → R} {T : Nat} {best : ι}

/-- For losses in [0, 1], Hedge's regret is at most log N / η_T + Σ η_t / 8. -/
theorem regret_le_of_unit_losses (rates : Decreasing rate)
    (unit : ∀ t < T, ∀ x ∈ xs, 0 ≤ loss t x ∧ loss t x ≤ 1) (member : best ∈ xs) :
    ∑ t < T, mean xs (rate t) (total loss t) (loss t) - total loss T best
      ≤ log (xs.length : R) / rate (T - 1) + (∑ t < T, rate t) / 8 := by
  have nonempty := List.ne_nil_of_mem member
  have prior := div_nonneg (log_nonneg (one_le_cast (R := R) (List.length_pos_of_mem member)))
    (le_of_lt (rates.pos (T - 1)))
  have totals (x) (hx : x ∈ xs) : 0 ≤ total loss T x ∧ total loss T x ≤ T :=
    ⟨sum_nonneg fun t ht => (unit t (List.mem_range.mp ht) x hx).1, by
      simpa only [total, List.length_range, Semiring.mul_one] using
        sum_le_length_mul fun t ht => (unit t (List.mem_range.mp ht) x hx).2⟩
  -- A rate above 8 needs no lemma: its round's loss is at most 1.
  have high (t) (ht : t < T) (h : ¬ rate t ≤ 8) :
      mean xs (rate t) (total loss t) (loss t) ≤ rate t / 8 := by
    refine le_trans (mean_le_mean fun x hx => (unit t ht x hx).2) ?_
    rw [mean_const nonempty]; clear unit totals; grind
  by_cases two : 2 ≤ xs.length
  case neg =>
    obtain rfl : xs = [best] := by
      match xs, member with
      | [_], _ => simp_all
      | _ :: _ :: _, _ => simp at two
    have same (t) : mean [best] (rate t) (total loss t) (loss t) = loss t best :=
      (mean_congr (by simp)).trans (mean_const nonempty _ _)
    have := sum_nonneg (xs := List.range T) fun t _ => le_of_lt (rates.pos t)
    simp only [same, total]
    clear unit totals high same; grind
  by_cases moderate : rate (T - 1) ≤ 8
  case neg =>
    have := sum_le_sum fun t (ht : t ∈ List.range T) => high t (List.mem_range.mp ht) fun h =>
      moderate (le_trans (rates.le (Nat.le_sub_one_of_lt (List.mem_range.mp ht))) h)
    have := (totals best member).1
    rw [← sum_div]
    clear unit totals high; grind
  obtain ⟨m, hm, room⟩ := softmin_add_le two (rates.pos _) moderate totals member
  have gained := sum_le_softmin (loss := loss) (T := T) nonempty rates
    (gain := fun t => mean xs (rate t) (total loss t) (loss t) - rate t / 8 - 1 / m) fun t ht => by
      refine softmin_add_of_mean_exp_le nonempty (rates.pos t) ?_
      by_cases h : rate t ≤ 8
      · exact mean_exp_le nonempty (unit t ht) (rates.pos t) h hm
      · have rate_nonneg := le_of_lt (rates.pos t)
        refine le_trans (mean_le_mean (g := fun _ => 1) fun x hx => exp_le_one
          (OrderedAdd.neg_le_iff.mp ?_)) ?_
        · rw [AddCommGroup.neg_zero]; exact mul_nonneg rate_nonneg (unit t ht x hx).1
        · have := high t ht h
          have := div_pos zero_lt_one (cast_pos (R := R) hm)
          rw [mean_const nonempty]
          refine one_le_exp (OrderedAdd.neg_nonneg_iff.mpr
            (OrderedRing.mul_nonpos_of_nonneg_of_nonpos rate_nonneg ?_))
          generalize 1 / (m : R) = w at *
          clear unit totals high room prior; grind
  rw [sum_sub, sum_sub, sum_div, sum_range_const] at gained
  generalize 1 / (m : R) = w, log (xs.length : R) / rate (T - 1) = a at *
  clear unit totals high; grind

/-- For losses in [0, r], Hedge's regret is at most log N / η_T + r²·Σ η_t / 8. -/
theorem regret_le_of_bounded_losses (rates : Decreasing rate) {r : R} (positive : 0 < r)
    (bounded : ∀ t < T, ∀ x ∈ xs, 0 ≤ loss t x ∧ loss t x ≤ r) (member : best ∈ xs) :
    ∑ t < T, mean xs (rate t) (total loss t) (loss t) - total loss T best
      ≤ log (xs.length : R) / rate (T - 1) + r * r * (∑ t < T, rate t) / 8 := by
  have scaled := regret_le_of_unit_losses (rate := fun t => rate t * r) (T := T)
    (loss := fun t x => loss t x / r)
    ⟨fun t => mul_pos (rates.pos t) positive,
      fun t => mul_le_mul_right (rates.step t) (le_of_lt positive)⟩
    (fun t ht x hx => ⟨div_nonneg (bounded t ht x hx).1 (le_of_lt positive),
      by rw [div_le_iff positive, Semiring.one_mul]; exact (bounded t ht x hx).2⟩) member
  have cancel (η z : R) : η * r * (z / r) = η * z := by
    rw [Semiring.mul_assoc, CommSemiring.mul_comm r, div_mul_cancel _ positive]
  simp only [mean, share, weight, total, sum_div, cancel] at scaled
  simp only [Field.mul_div, sum_div, sum_mul_right, ← Field.div_div_left] at scaled
  have := mul_le_mul_right scaled (le_of_lt positive)
  rw [Ring.sub_eq_add_neg, Semiring.right_distrib, Semiring.right_distrib, Ring.neg_mul] at this
  simp only [div_mul_cancel _ positive, ← Ring.sub_eq_add_neg] at this
  refine le_trans this (add_le_add (le_refl _) (le_of_eq ?_))
  clear this scaled cancel bounded; grind

end Paybid.Hedge
