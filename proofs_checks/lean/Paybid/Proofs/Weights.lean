import Paybid.Proofs.OrderBook
import Paybid.Proofs.Paths
/-! # Edge weights lie in [0, 1], and a path's weight is affine in its strategy's utility -/
namespace Paybid
open Lean.Grind

variable {R : Type} [OrderedField R] {m : Market R} {v : Values R} {bid : Bid} {e : Edge}
variable {competing : List Nat} {dual cap value : R} {ticks : Nat} {won : Bool}

theorem lossScale_pos (hm : m.Valid) (hcap : 0 ≤ cap) : 0 < 1 + m.alpha + cap := by
  have := hm.alpha_nonneg
  grind

theorem pacedLoss_bounds (hm : m.Valid) (hdual : 0 ≤ dual ∧ dual ≤ cap)
    (hvalue : 0 ≤ value ∧ value ≤ 1) (hticks : ticks ≤ m.top) :
    0 ≤ pacedLoss m dual cap value ticks won ∧ pacedLoss m dual cap value ticks won ≤ 1 := by
  have scale := lossScale_pos hm (le_trans hdual.1 hdual.2)
  have weight : 0 ≤ m.alpha + dual := by have := hm.alpha_nonneg; grind
  have := mul_nonneg weight (price_nonneg hm ticks)
  have := mul_le_mul_left (price_le_one hm hticks) weight
  rw [pacedLoss, le_div_iff scale, div_le_iff scale, indicator]
  split <;> grind

theorem pacedGain_eq_one_sub_loss (hm : m.Valid) (hcap : 0 ≤ cap) :
    pacedGain m dual cap value ticks won = 1 - pacedLoss m dual cap value ticks won := by
  have := ne_of_gt (lossScale_pos hm hcap)
  rw [pacedGain, pacedLoss]
  grind

theorem pacedGain_bounds (hm : m.Valid) (hdual : 0 ≤ dual ∧ dual ≤ cap)
    (hvalue : 0 ≤ value ∧ value ≤ 1) (hticks : ticks ≤ m.top) :
    0 ≤ pacedGain m dual cap value ticks won ∧ pacedGain m dual cap value ticks won ≤ 1 := by
  have := pacedLoss_bounds (won := won) hm hdual hvalue hticks
  rw [pacedGain_eq_one_sub_loss hm (le_trans hdual.1 hdual.2)]
  grind

/-- The allocation tells a bandit whether each unit of its own bid won. -/
theorem IsStrategy.won_eq_wins (hm : m.Valid) (h : IsStrategy m v bid) {unit : Nat}
    (entry : bid[unit]? = some ticks) :
    decide (unit < allocation m bid competing) = wins m competing unit ticks := by
  have inside : unit < m.demand := h.length_eq ▸ (List.getElem?_eq_some_iff.mp entry).1
  simp [lt_allocation_iff_wins hm h.nonincreasing h.length_eq inside, entry]

omit [OrderedField R] in
theorem getElem?_of_mem_pathOf (he : e ∈ pathOf m bid) : bid[e.unit]? = some e.bid := by
  obtain ⟨inside, entry⟩ := unit_and_bid_of_mem_pathOf he
  simp [← entry, inside]

/-- Eq. (26), and its form under a budget. -/
theorem pathWeight_pacedLoss (hm : m.Valid) (h : IsStrategy m v bid) :
    pathWeight (fun e => pacedLoss m dual cap (v e.unit) e.bid (wins m competing e.unit e.bid))
        (pathOf m bid) =
      (m.demand - (utility m v bid competing - dual * payment m bid competing)) /
        (1 + m.alpha + cap) := by
  have priced : utility m v bid competing - dual * payment m bid competing =
      ∑ j < (allocation m bid competing), (v j - (m.alpha + dual) * price m (bid.getD j 0)) := by
    rw [sum_sub, sum_mul_left, ← cost_eq_sum, utility, payment, worth]
    grind
  rw [pathWeight, sum_pathOf fun j b => pacedLoss m dual cap (v j) b (wins m competing j b),
    h.length_eq, priced, sum_over_allocation hm h.nonincreasing h.length_eq]
  simp only [pacedLoss]
  rw [sum_div, sum_sub, sum_range_const, Semiring.mul_one]

theorem pathWeight_edgeLoss (hm : m.Valid) (h : IsStrategy m v bid) :
    pathWeight (edgeLoss m v competing) (pathOf m bid) =
      (m.demand - utility m v bid competing) / (1 + m.alpha) := by
  refine (pathWeight_pacedLoss hm h).trans ?_
  congr 1 <;> grind

theorem pathWeight_hindsight (hm : m.Valid) (h : IsStrategy m v bid) (history : List (List Nat)) :
    pathWeight (hindsightWeight m v history) (pathOf m bid) =
      (m.demand * history.length - ∑ competing ∈ history, utility m v bid competing) /
        (1 + m.alpha) := by
  refine (sum_comm _ history fun e competing => edgeLoss m v competing e).trans ?_
  refine (sum_congr fun competing _ => pathWeight_edgeLoss hm h).trans ?_
  rw [sum_div, sum_sub, sum_const, CommSemiring.mul_comm]

end Paybid
