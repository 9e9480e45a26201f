import Paybid.Proofs.Repair.Pairs
import Paybid.Proofs.Runs

/-!
# The repair, step 2: the estimate and its moments

A round charges a pair its loss, times `boost`, times `hit`.
-/

namespace Paybid.Repair
open Lean.Grind

variable {R : Type} [Numbers R] {c : Setting R} {g : Game R} {s : State R} {v : Values R} {δ : R}
variable {j k : Nat}

/-- μ: the chance that a pair is playable in a fresh context. -/
def playableChance (g : Game R) (j k : Nat) : R := chance g.contexts (playable g.market · j k)

/-- ω: Eq. (16) for a pair in the coming round. -/
def pairLoss (g : Game R) (s : State R) (v : Values R) (j k : Nat) : R :=
  pacedLoss g.market s.dual (dualCap g.toSetting) (v j) k
    (wins g.market (g.competing (s.rounds + 1)) j k)

/-- t/N, which stands in for 1/μ. -/
def boost (s : State R) (j k : Nat) : R :=
  ((s.rounds + 1 : Nat) : R) / (s.playableRounds j k + 1 : Nat)

/-- 1/p if the round played the pair, and otherwise 0. -/
def hit (c : Setting R) (δ : R) (s : State R) (round : Round R) (j k : Nat) : R :=
  if round.bid[j]? = some k then 1 / pairChance (repairedBids c δ s round.values) j k else 0

theorem boost_pos (s : State R) (j k : Nat) : 0 < boost s j k :=
  div_pos (cast_pos (Nat.succ_pos _)) (cast_pos (Nat.succ_pos _))

theorem playsStrategies (hm : c.market.Valid) (hδ : 0 < δ ∧ δ ≤ 1) :
    PlaysStrategies c.market (banditUnknown c δ) := fun _ _ hv =>
  (hedgeBids_overStrategies hv).mix_uniform (exploringBids_ne_nil hm hv)
    (fun _ => isStrategy_of_mem_exploringBids hv) (le_of_lt hδ.1) hδ.2

theorem pairLoss_bounds (hm : g.market.Valid) (hdual : 0 ≤ s.dual ∧ s.dual ≤ dualCap g.toSetting)
    (hv : ValidValues g.market v) (pair : (j, k) ∈ pairs g.market) :
    0 ≤ pairLoss g s v j k ∧ pairLoss g s v j k ≤ 1 :=
  have ⟨unit, ticks⟩ := mem_pairs.mp pair
  pacedLoss_bounds hm hdual ⟨hv.nonneg _ unit, hv.le_one _ unit⟩ ticks

/-- A playable pair has p ≥ δ/A. -/
theorem le_pairChance (hδ : 0 < δ ∧ δ ≤ 1) (hv : ValidValues c.market v)
    (pair : (j, k) ∈ pairs c.market) (can : playable c.market v j k) :
    δ / (pairs c.market).length ≤ pairChance (repairedBids c δ s v) j k := by
  have usual := mul_nonneg (OrderedAdd.sub_nonneg_iff.mpr hδ.2)
    ((hedgeBids_overStrategies (s := s) hv).isDist.chance_nonneg (·[j]? = some k))
  have both := add_le_add usual (mul_le_mul_left (le_pairChance_exploring pair can) (le_of_lt hδ.1))
  rw [AddCommMonoid.zero_add, Field.mul_div, Semiring.mul_one] at both
  rwa [pairChance, chance, repairedBids, expect_mix]

/-- Any other pair has p = 0. The paper's proof overlooks this case. -/
theorem pairChance_eq_zero {m : Market R} {bids : Dist R Bid} (hm : m.Valid)
    (over : OverStrategies m v bids) (cannot : ¬playable m v j k) : pairChance bids j k = 0 := by
  rw [pairChance, chance, ← expect_zero bids]
  exact expect_congr fun p hp =>
    if_neg fun entry => cannot (playable_of_entry hm (over.isStrategy p hp) entry)

section
variable (hm : g.market.Valid) (hc : ValidContexts g.market g.contexts) (hδ : 0 < δ ∧ δ ≤ 1)
include hm hc hδ

theorem hit_nonneg {r : Round R × R} (h : r ∈ comingRound g (banditUnknown g.toSetting δ) s) :
    0 ≤ hit g.toSetting δ s r.1 j k := by
  obtain ⟨context, member, _, _, same⟩ := mem_comingRound h
  rw [hit, same]
  split
  · exact div_nonneg zero_le_one
      ((playsStrategies hm hδ s _ (hc.values context member)).isDist.chance_nonneg _)
  · exact le_refl _

/-- The allocation tells the learner the loss of each pair that it played. -/
theorem charge_eq {r : Round R × R} (h : r ∈ comingRound g (banditUnknown g.toSetting δ) s)
    (e : Edge) :
    (banditUnknown g.toSetting δ).charge s r.1 v e =
      pairLoss g s v e.unit e.bid * boost s e.unit e.bid *
        hit g.toSetting δ s r.1 e.unit e.bid := by
  obtain ⟨context, member, drawn, played, same⟩ := mem_comingRound h
  have strategy :=
    (play_overStrategies (playsStrategies hm hδ) (hc.values context member)).isStrategy _ played
  simp only [banditUnknown, hit]
  split
  next entry =>
    rw [same] at entry ⊢
    rw [pairLoss, ← strategy.won_eq_wins hm entry]
    simp only [cleared, loss, boost, Field.div_eq_mul_inv, Field.inv_mul, Semiring.mul_assoc,
      Semiring.one_mul]
    rfl
  next => rw [Semiring.mul_zero]

/-- The mean of any function of `hit` that is 0 at 0. -/
private theorem hit_moment (left : active g.toSetting s) (f : R → R) (zero : f 0 = 0) :
    (expect (comingRound g (banditUnknown g.toSetting δ) s) fun r =>
      f (hit g.toSetting δ s r j k)) =
      expect g.contexts fun v => indicator (playable g.market v j k) *
        (pairChance (repairedBids g.toSetting δ s v) j k *
          f (1 / pairChance (repairedBids g.toSetting δ s v) j k)) := by
  rw [expect_comingRound]
  refine expect_congr fun p hp => ?_
  rw [play_of_active left]
  have each (bid : Bid) :
      f (hit g.toSetting δ s (cleared g.market p.1 bid (g.competing (s.rounds + 1))) j k) =
        indicator (bid[j]? = some k) *
          f (1 / pairChance (repairedBids g.toSetting δ s p.1) j k) := by
    by_cases entry : bid[j]? = some k <;>
      simp only [hit, cleared, indicator, entry, if_true, if_false, zero, Semiring.one_mul,
        Semiring.zero_mul]
  simp only [each, expect_mul_right]
  show pairChance (repairedBids g.toSetting δ s p.1) j k * _ = _
  rw [indicator]
  split
  next => rw [Semiring.one_mul]
  next cannot =>
    rw [pairChance_eq_zero (bids := repairedBids g.toSetting δ s p.1) hm
      (playsStrategies hm hδ s _ (hc.values p hp)) cannot, Semiring.zero_mul, Semiring.zero_mul]

/-- In each context where the pair is playable, p cancels. -/
theorem hit_mean (left : active g.toSetting s) (pair : (j, k) ∈ pairs g.market) :
    (expect (comingRound g (banditUnknown g.toSetting δ) s) fun r => hit g.toSetting δ s r j k) =
      playableChance g j k := by
  rw [hit_moment hm hc hδ left (fun x => x) rfl, playableChance, chance]
  refine expect_congr fun p hp => ?_
  by_cases can : playable g.market p.1 j k
  · have positive := Std.lt_of_lt_of_le (div_pos hδ.1 (pairCount_pos hm))
      (le_pairChance (s := s) hδ (hc.values p hp) pair can)
    rw [CommSemiring.mul_comm _ (1 / _), div_mul_cancel _ positive, Semiring.mul_one]
  · simp only [indicator, if_neg can, Semiring.zero_mul]

/-- In the square one factor 1/p is left over, and it is at most A/δ. -/
theorem hit_square_le (left : active g.toSetting s) (pair : (j, k) ∈ pairs g.market) :
    (expect (comingRound g (banditUnknown g.toSetting δ) s) fun r =>
        hit g.toSetting δ s r j k * hit g.toSetting δ s r j k) ≤
      playableChance g j k * ((pairs g.market).length / δ) := by
  rw [hit_moment hm hc hδ left (fun x => x * x) (Semiring.mul_zero 0), playableChance, chance,
    ← expect_mul_right]
  refine hc.isDist.expect_le_expect fun p hp => ?_
  by_cases can : playable g.market p.1 j k
  · have least := div_pos hδ.1 (pairCount_pos hm)
    have floor := le_pairChance (s := s) hδ (hc.values p hp) pair can
    refine mul_le_mul_left ?_ (indicator_nonneg _)
    rw [← Semiring.mul_assoc, CommSemiring.mul_comm (pairChance ..),
      div_mul_cancel _ (Std.lt_of_lt_of_le least floor), Semiring.one_mul]
    simpa only [Field.div_div_right, Semiring.one_mul] using div_le_div_left zero_le_one least floor
  · simp only [indicator, if_neg can, Semiring.zero_mul, le_refl]

end
end Paybid.Repair
