import Paybid.Analysis.Chance
import Paybid.Model.Game

/-! # Lemma 3.1: the best policy is the best strategy in each context -/

namespace Paybid
open Lean.Grind

variable {R : Type} [OrderedField R] {g : Game R} {policy : Policy R} {T : Nat}

theorem policyUtility_eq (g : Game R) (policy : Policy R) (T : Nat) :
    policyUtility g policy T =
      expect g.contexts fun v => ∑ t < T, utility g.market v (policy v) (g.competing (t + 1)) :=
  (expect_sum ..).symm

/-- A policy reaches OPT_nb exactly when it solves Eq. (2) in each context. -/
theorem optimal_iff_best_in_each_context (contexts : ValidContexts g.market g.contexts)
    (valid : IsPolicy g policy) :
    (∀ other, IsPolicy g other → policyUtility g other T ≤ policyUtility g policy T) ↔
      ∀ p ∈ g.contexts, ∀ bid, IsStrategy g.market p.1 bid →
        ∑ t < T, utility g.market p.1 bid (g.competing (t + 1))
          ≤ ∑ t < T, utility g.market p.1 (policy p.1) (g.competing (t + 1)) := by
  have dist : IsDist g.contexts := ⟨fun p hp => le_of_lt (contexts.chance_pos p hp), contexts.total⟩
  simp only [policyUtility_eq]
  let earns (v : Values R) (bid : Bid) := ∑ t < T, utility g.market v bid (g.competing (t + 1))
  refine ⟨fun optimal p hp bid strategy => Classical.byContradiction fun better => ?_,
    fun best other ho => dist.expect_le_expect fun p hp => best p hp _ (ho p hp)⟩
  -- Making the better bid in that one context gives a better policy.
  classical
  let changed : Policy R := fun v => if v = p.1 then bid else policy v
  have lead : 0 < earns p.1 bid - earns p.1 (policy p.1) :=
    OrderedAdd.sub_pos_iff.mpr (Std.not_le.mp better)
  have noBetter := optimal changed fun q hq => by
    by_cases same : q.1 = p.1 <;> simp only [changed, same, if_true, if_false, strategy, valid q hq]
  have gained := dist.term_le_expect (f := fun v => earns v (changed v) - earns v (policy v))
    (fun q _ => by
      by_cases same : q.1 = p.1 <;> simp only [changed, same, if_true, if_false]
      · exact le_of_lt lead
      · exact OrderedAdd.sub_nonneg_iff.mpr (le_refl _)) hp
  rw [expect_sub, show changed p.1 = bid from if_pos rfl] at gained
  exact Std.not_le.mpr (OrderedAdd.sub_pos_iff.mp
    (Std.lt_of_lt_of_le (mul_pos (contexts.chance_pos p hp) lead) gained)) noBetter

end Paybid
