import Paybid.Analysis.Binomial
import Paybid.Proofs.Repair.Estimates

/-!
# The repair, step 3: t/N is close to 1/μ

An estimate's mean is the true loss times X = μ·t/N. The analysis trims the factor t/N to at most
1/μ. What the trimmed estimate then falls short by, (1 − X)₊, costs √(MA/t) a round.
-/

namespace Paybid.Repair
open Lean.Grind

variable {R : Type} [Numbers R] {g : Game R} {learner : Learner R} {s : State R} {j k t : Nat}

/-- The lesser of t/N and 1/μ. -/
def trimmed (g : Game R) (s : State R) (j k : Nat) : R :=
  if playableChance g j k * boost s j k ≤ 1 then boost s j k else 1 / playableChance g j k

/-- (1 − X)₊. -/
def shortfall (g : Game R) (s : State R) (j k : Nat) : R :=
  1 - playableChance g j k * trimmed g s j k

/-- The mean sum of `f` over the pairs of a bid that `rule` draws in a fresh context. -/
def ruleMean (g : Game R) (rule : Values R → Dist R Bid) (f : Nat → Nat → R) : R :=
  expect g.contexts fun v => expect (rule v) (along g.market f)

/-- A rule gives each context a distribution over its strategies. -/
def IsRule (g : Game R) (rule : Values R → Dist R Bid) : Prop :=
  ∀ p ∈ g.contexts, OverStrategies g.market p.1 (rule p.1)

theorem ruleMean_add (rule : Values R → Dist R Bid) (f f' : Nat → Nat → R) :
    ruleMean g rule (fun j k => f j k + f' j k) = ruleMean g rule f + ruleMean g rule f' := by
  unfold ruleMean along
  simp only [sum_add, expect_add]

theorem ruleMean_mul_left (rule : Values R → Dist R Bid) (a : R) (f : Nat → Nat → R) :
    ruleMean g rule (fun j k => a * f j k) = a * ruleMean g rule f := by
  unfold ruleMean along
  simp only [sum_mul_left, expect_mul_left]

theorem expect_ruleMean {α : Type} (d : Dist R α) (rule : Values R → Dist R Bid)
    (f : α → Nat → Nat → R) :
    (expect d fun x => ruleMean g rule (f x)) =
      ruleMean g rule fun j k => expect d fun x => f x j k := by
  unfold ruleMean along
  simp only [expect_comm d, expect_sum d]

private theorem pos_of_one_lt_mul {a b : R} (nonneg : 0 ≤ a) (large : ¬a * b ≤ 1) : 0 < a :=
  Std.lt_of_le_of_ne nonneg fun zero => large (by rw [← zero, Semiring.zero_mul]; exact zero_le_one)

variable (hc : ValidContexts g.market g.contexts) {rule : Values R → Dist R Bid}
include hc

theorem ruleMean_le_ruleMean (h : IsRule g rule) {f f' : Nat → Nat → R}
    (le : ∀ j k, f j k ≤ f' j k) : ruleMean g rule f ≤ ruleMean g rule f' :=
  hc.isDist.expect_le_expect fun p hp =>
    (h p hp).isDist.expect_le_expect fun _ _ => sum_le_sum fun _ _ => le _ _

theorem ruleMean_const (h : IsRule g rule) (a : R) :
    ruleMean g rule (fun _ _ => a) = g.market.demand * a := by
  unfold ruleMean along
  simp only [sum_range_const]
  exact (expect_congr fun p hp => (h p hp).isDist.expect_const _).trans (hc.isDist.expect_const _)

/-- A rule uses a pair at most as often as the pair is playable. -/
theorem ruleMean_le_sum (hm : g.market.Valid) (h : IsRule g rule) {f : Nat → Nat → R}
    (nonneg : ∀ j k, 0 ≤ f j k) :
    ruleMean g rule f ≤ ∑ a ∈ pairs g.market, playableChance g a.1 a.2 * f a.1 a.2 := by
  simp only [playableChance, chance, ← expect_mul_right, ← expect_sum]
  exact hc.isDist.expect_le_expect fun p hp => (h p hp).isDist.expect_le fun q hq =>
    along_le_sum_playable hm ((h p hp).isStrategy q hq) nonneg

/-! ## Trimming -/

theorem playableChance_nonneg (j k : Nat) : 0 ≤ playableChance g j k := hc.isDist.chance_nonneg _

theorem trimmed_bounds (s : State R) (j k : Nat) :
    0 ≤ trimmed g s j k ∧ trimmed g s j k ≤ boost s j k ∧
      playableChance g j k * trimmed g s j k ≤ 1 := by
  have nonneg := playableChance_nonneg hc j k
  rw [trimmed]
  split
  next small => exact ⟨le_of_lt (boost_pos s j k), le_refl _, small⟩
  next large =>
    have positive : 0 < playableChance g j k := pos_of_one_lt_mul nonneg large
    rw [div_le_iff positive, CommSemiring.mul_comm _ (1 / _), div_mul_cancel _ positive]
    exact ⟨div_nonneg zero_le_one nonneg, by grind, le_refl _⟩

/-- μ·(1 − X)₊² ≤ μ·(1 − X)²/X, and the right side needs only the means of N and of X. -/
private theorem shortfall_square_le (s : State R) (j k : Nat) :
    playableChance g j k * (shortfall g s j k * shortfall g s j k) ≤
      1 / boost s j k + playableChance g j k * (playableChance g j k * boost s j k - 2) := by
  have nonneg := playableChance_nonneg hc j k
  have positive := boost_pos s j k
  rw [shortfall, trimmed]
  generalize playableChance g j k = μ, boost s j k = b at nonneg positive
  clear hc
  refine le_of_mul_le_mul_left ?_ positive
  have nonzero := ne_of_gt positive
  rw [show b * (1 / b + μ * (μ * b - 2)) = 1 * ((1 - μ * b) * (1 - μ * b)) by grind]
  split
  next small =>
    rw [← Semiring.mul_assoc, CommSemiring.mul_comm b]
    exact mul_le_mul_right small (mul_self_nonneg _)
  next large =>
    have := ne_of_gt (pos_of_one_lt_mul nonneg large)
    rw [show 1 - μ * (1 / μ) = 0 by grind]
    simpa only [Semiring.mul_zero, Semiring.one_mul] using mul_self_nonneg (1 - μ * b)

/-- Weighted by any rule, the trimmed estimates' mean squares add up to at most A times A/δ. -/
theorem ruleMean_square_le (hm : g.market.Valid) (h : IsRule g rule) (s : State R) :
    ruleMean g rule (fun j k => playableChance g j k * (trimmed g s j k * trimmed g s j k)) ≤
      (pairs g.market).length := by
  refine le_trans (ruleMean_le_sum hc hm h fun j k =>
    mul_nonneg (playableChance_nonneg hc j k) (mul_self_nonneg _)) ?_
  refine le_trans (sum_le_length_mul fun a _ => ?_) (le_of_eq (Semiring.mul_one _))
  have ⟨low, _, high⟩ := trimmed_bounds hc s a.1 a.2
  have nonneg := mul_nonneg (playableChance_nonneg hc a.1 a.2) low
  have := mul_le_mul high high nonneg nonneg
  grind

/-! ## The counts, over a whole run -/

variable (plays : PlaysStrategies g.market learner)
include plays

/-- Being playable depends on the context alone, so the count is binomial whatever is bid. -/
theorem count_is_binomial (t : Nat) (f : Nat → R) :
    expect (states g learner t) (fun s => f (s.playableRounds j k)) =
      expect (binomial (playableChance g j k) t) f := by
  induction t generalizing f with
  | zero => simp only [states, binomial, expect_certain, start]
  | succ t ih =>
    rw [expect_states_succ, expect_binomial_succ, ← ih]
    refine expect_congr fun p _ => ?_
    generalize hn : p.1.playableRounds j k = n
    simp only [expect_comingRound, update, cleared, hn]
    rw [expect_congr (g := fun v => f n + indicator (playable g.market v j k) * (f (n + 1) - f n)),
      expect_add, hc.isDist.expect_const, expect_mul_right, ← chance, ← playableChance]
    · grind
    · intro q hq
      refine ((play_overStrategies plays (hc.values q hq)).isDist.expect_const
        (f (n + if playable g.market q.1 j k then 1 else 0))).trans ?_
      rw [indicator]
      clear ih hn hc plays hq; split <;> grind

private theorem expect_boost (t : Nat) (f : R → R) :
    expect (states g learner t) (fun s => f (boost s j k)) =
      expect (binomial (playableChance g j k) t) fun n =>
        f (((t + 1 : Nat) : R) / (n + 1 : Nat)) := by
  rw [← count_is_binomial hc plays]
  exact expect_congr fun p hp => by rw [boost, rounds_of_mem_states hp]

/-- E X ≤ 1. -/
theorem mean_ratio_le_one (t j k : Nat) :
    expect (states g learner t) (fun s => playableChance g j k * boost s j k) ≤ 1 := by
  rw [expect_boost hc plays t (playableChance g j k * ·)]
  exact binomial_trials_per_hit_le (playableChance_nonneg hc j k) (hc.isDist.chance_le_one _) t

/-- μ·E (1 − X)₊² ≤ 1/t. -/
theorem mean_shortfall_square_le (t j k : Nat) :
    expect (states g learner t)
      (fun s => playableChance g j k * (shortfall g s j k * shortfall g s j k))
      ≤ 1 / ((t + 1 : Nat) : R) := by
  have runs := isDist_states hc plays t
  have low := playableChance_nonneg hc j k
  have high : playableChance g j k ≤ 1 := hc.isDist.chance_le_one _
  have inverse : expect (states g learner t) (fun s => 1 / boost s j k)
      = (t * playableChance g j k + 1) / (t + 1 : Nat) := by
    rw [expect_boost hc plays t (1 / ·)]
    simp only [Field.div_div_right, Semiring.one_mul, expect_div]
    simp only [cast_succ, expect_add, binomial_mean low high,
      (isDist_binomial low high t).expect_const]
  refine le_trans (runs.expect_mono fun s => shortfall_square_le hc s j k) ?_
  rw [expect_add, expect_mul_left, expect_sub, runs.expect_const, inverse]
  have positive := cast_pos (R := R) t.succ_pos
  have ratio := mul_le_mul_right (mul_le_mul_left (mean_ratio_le_one hc plays t j k) low)
    (le_of_lt positive)
  rw [le_div_iff positive, Semiring.right_distrib, div_mul_cancel _ positive]
  rw [cast_succ] at ratio ⊢
  grind

/-- In round t + 1, the shortfall on the pairs of any rule has a mean of at most √(MA/(t + 1)).
The rule may depend on the run. -/
theorem mean_shortfall_le (hm : g.market.Valid) {rule : State R → Values R → Dist R Bid}
    (h : ∀ s, IsRule g (rule s)) (t : Nat) :
    expect (states g learner t) (fun s => ruleMean g (rule s) (shortfall g s)) ≤
      sqrt ((g.market.demand : R) * (pairs g.market).length) / sqrt ((t + 1 : Nat) : R) := by
  have runs := isDist_states hc plays t
  have units := cast_pos (R := R) hm.demand_pos
  have product := mul_pos units (pairCount_pos hm)
  have later := cast_pos (R := R) t.succ_pos
  rw [← sqrt_div product later]
  have square := sqrt_mul_self (div_pos product later)
  have positive := sqrt_pos ((g.market.demand : R) * (pairs g.market).length / (t + 1 : Nat))
  generalize sqrt ((g.market.demand : R) * (pairs g.market).length / (t + 1 : Nat)) = σ at *
  -- 2ab ≤ a² + b², for a = σ and b = M·shortfall.
  have each (s : State R) : 2 * σ * g.market.demand * ruleMean g (rule s) (shortfall g s) ≤
      g.market.demand * (σ * σ) + g.market.demand * g.market.demand * ∑ a ∈ pairs g.market,
        playableChance g a.1 a.2 * (shortfall g s a.1 a.2 * shortfall g s a.1 a.2) := by
    refine le_trans ?_ (add_le_add (le_refl _) (mul_le_mul_left (ruleMean_le_sum hc hm (h s)
      fun j k => mul_self_nonneg (shortfall g s j k)) (mul_self_nonneg _)))
    rw [← ruleMean_const hc (h s) (σ * σ), ← ruleMean_mul_left, ← ruleMean_mul_left, ← ruleMean_add]
    refine ruleMean_le_ruleMean hc (h s) fun j k => ?_
    have := mul_self_nonneg (σ - g.market.demand * shortfall g s j k)
    grind
  have summed := runs.expect_mono each
  rw [expect_mul_left, expect_add, runs.expect_const, expect_mul_left, expect_sum] at summed
  have squares := mul_le_mul_left (sum_le_length_mul (xs := pairs g.market) fun a _ =>
    mean_shortfall_square_le hc plays t a.1 a.2) (mul_self_nonneg (g.market.demand : R))
  refine le_of_mul_le_mul_left (le_trans summed (le_trans (add_le_add (le_refl _) squares)
    (le_of_eq ?_))) (mul_pos (mul_pos (by grind only) positive) units)
  simp only [Field.div_eq_mul_inv] at square ⊢
  generalize ((t + 1 : Nat) : R)⁻¹ = x at square
  grind

end Paybid.Repair
