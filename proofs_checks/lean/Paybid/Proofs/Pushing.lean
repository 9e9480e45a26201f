import Paybid.Proofs.Runs
/-!
# Weight pushing and shared coefficients are Hedge

Along a path, the Γs of Eq. (9) cancel but for the source's. So a walk takes a path in proportion to
the product of its factors, and it is enough to show that this product is Hedge's weight, up to a
constant.
-/
namespace Paybid
open Lean.Grind

variable {R : Type} [Numbers R] {m : Market R} {v : Values R} {u : Node} {steps : Nat} {path : Path}
variable {factor exponent : Edge → R} {rate : Nat → R}

@[simp] theorem product_nil {α : Type} (f : α → R) : productOver [] f = 1 := rfl

@[simp] theorem product_cons {α : Type} (x : α) (xs : List α) (f : α → R) :
    productOver (x :: xs) f = f x * productOver xs f := rfl

theorem product_exp {α : Type} (xs : List α) (f : α → R) :
    ∏ x ∈ xs, exp (f x) = exp (sumOver xs f) := by
  induction xs <;> simp [exp_add, *]

/-- Claims 2 and 6. -/
theorem pathSum_eq_sum_over_paths (factor : Edge → R) (steps : Nat) (u : Node) :
    pathSum m v factor steps u = ∑ path ∈ pathsFrom m v steps u, productOver path factor := by
  induction steps generalizing u with
  | zero => exact (sum_singleton [] fun path => productOver path factor).symm
  | succ steps ih =>
    rw [pathSum, pathsFrom, sum_flatMap]
    refine sum_congr fun e _ => ?_
    simp only [ih, sum_map, product_cons, sum_mul_left]
    exact CommSemiring.mul_comm _ _

/-- Eq. (20). -/
theorem walkFrom_eq (phi : Edge → R) (steps : Nat) (u : Node) :
    walkFrom m v phi steps u =
      (pathsFrom m v steps u).map fun path => (path, productOver path phi) := by
  induction steps generalizing u with
  | zero => rfl
  | succ steps ih =>
    simp only [walkFrom, pathsFrom, andThen, scaled, ih, List.flatMap_map, List.map_flatMap,
      List.map_map]
    rfl

theorem pathSum_pos (hv : ValidValues m v) (fits : u.Fits m v) (room : u.layer + steps ≤ m.demand) :
    0 < pathSum m v (fun e => exp (exponent e)) steps u := by
  rw [pathSum_eq_sum_over_paths]
  exact sum_pos (fun path _ => product_exp path exponent ▸ exp_pos _)
    (pathsFrom_ne_nil hv fits room)

theorem push_of_mem_outEdges {e : Edge} (out : e ∈ outEdges m v u)
    (room : u.layer + (steps + 1) = m.demand) :
    push m v factor e =
      factor e * pathSum m v factor steps e.head / pathSum m v factor (steps + 1) u := by
  simp only [push, layer_head out, (mem_outEdges.mp out).1,
    show m.demand - (u.layer + 1) = steps by omega, show m.demand - u.layer = steps + 1 by omega]

/-- The chances out of a node add up to 1. -/
theorem sum_push (hv : ValidValues m v) (fits : u.Fits m v) (inside : u.layer < m.demand) :
    ∑ e ∈ outEdges m v u, push m v (fun e => exp (exponent e)) e = 1 := by
  have room : u.layer + (m.demand - u.layer - 1 + 1) = m.demand := by omega
  have positive := pathSum_pos (exponent := exponent) hv fits (Nat.le_of_eq room)
  rw [sum_congr fun e out => push_of_mem_outEdges out room, sum_div,
    sum_congr fun e _ => CommSemiring.mul_comm _ _, Field.div_eq_mul_inv]
  exact Field.mul_inv_cancel (ne_of_gt positive)

/-- Along a path every chance is positive, and the Γs cancel but for the first. -/
theorem push_telescopes (hv : ValidValues m v) (fits : u.Fits m v)
    (room : u.layer + steps = m.demand) (member : path ∈ pathsFrom m v steps u) :
    (∀ e ∈ path, 0 < push m v (fun e => exp (exponent e)) e) ∧
      ∑ e ∈ path, log (push m v (fun e => exp (exponent e)) e) =
        pathWeight exponent path - log (pathSum m v (fun e => exp (exponent e)) steps u) := by
  induction steps generalizing u path with
  | zero =>
    rw [List.mem_singleton.mp member]
    exact ⟨by simp, by simp only [pathWeight, pathSum, sum_nil, log_one]; grind⟩
  | succ steps ih =>
    obtain ⟨e, out, rest, later, rfl⟩ := mem_pathsFrom_succ.mp member
    have headFits := (mem_outEdges.mp out).2.2
    have headRoom : e.head.layer + steps = m.demand := by rw [layer_head out]; omega
    have ⟨restPositive, restSum⟩ := ih headFits headRoom later
    have here := pathSum_pos (exponent := exponent) hv fits (Nat.le_of_eq room)
    have next := pathSum_pos (exponent := exponent) hv headFits (Nat.le_of_eq headRoom)
    have above := mul_pos (exp_pos (exponent e)) next
    rw [List.forall_mem_cons, sum_cons, restSum, push_of_mem_outEdges out room]
    refine ⟨⟨div_pos above here, restPositive⟩, ?_⟩
    rw [log_div above here, log_mul (exp_pos _) next, log_exp]
    simp only [pathWeight, sum_cons]
    clear ih restSum restPositive; grind

/-- If the exponents add up along each path to Hedge's, but for a constant, the walk is Hedge. -/
theorem walk_push_eq_hedge (hv : ValidValues m v) {eta shift : R} {total : Bid → R}
    (adds : ∀ bid ∈ strategies m v, pathWeight exponent (pathOf m bid) = shift - eta * total bid) :
    walk m v (push m v fun e => exp (exponent e)) = hedge (strategies m v) eta total := by
  have gamma : pathSum m v (fun e => exp (exponent e)) m.demand (source m) =
      exp shift * Hedge.weight (strategies m v) eta total := by
    rw [pathSum_eq_sum_over_paths, ← paths, paths_eq, sum_map, Hedge.weight, ← sum_mul_left]
    refine sum_congr fun bid hb => ?_
    rw [product_exp, ← pathWeight, adds bid hb, Ring.sub_eq_add_neg, exp_add]
  have weight := Hedge.weight_pos (strategies_ne_nil hv) eta total
  rw [walk, walkFrom_eq, ← paths, paths_eq, Hedge.hedge_eq, List.map_map, List.map_map]
  refine List.map_congr_left fun bid hb => Prod.ext bidOf_pathOf ?_
  have ⟨positive, logs⟩ := push_telescopes (exponent := exponent) hv source_fits (Nat.zero_add _)
    (mem_paths.mpr ⟨bid, mem_strategies.mp hb, rfl⟩)
  have product (path : Path) (f : Edge → R) (h : ∀ e ∈ path, 0 < f e) :
      productOver path f = exp (∑ e ∈ path, log (f e)) := by
    induction path with
    | nil => exact exp_zero.symm
    | cons e rest ih =>
      rw [List.forall_mem_cons] at h
      rw [product_cons, sum_cons, exp_add, exp_log h.1, ih h.2]
  show productOver (pathOf m bid) _ = exp _ / _
  rw [product _ _ positive, logs, gamma, adds bid hb, log_mul (exp_pos _) weight, log_exp]
  conv => rhs; rw [← exp_log weight, ← exp_sub]
  congr 1
  clear positive logs gamma adds product; grind

/-! ## Algorithm 1 -/

/-- The log of what Eqs. (8) and (9) multiply Γ by, in round `t + 1`. -/
def pushedExponent (m : Market R) (v : Values R) (rate : Nat → R) (loss : Nat → Edge → R) (t : Nat)
    (e : Edge) : R :=
  (rate (t + 1) / if t = 0 then 1 else rate t) * log (pushedChances m v rate loss t e) -
    rate (t + 1) * if t = 0 then 0 else loss t e

theorem pushedChances_succ (loss : Nat → Edge → R) (t : Nat) :
    pushedChances m v rate loss (t + 1) =
      push m v fun e => exp (pushedExponent m v rate loss t e) := by
  simp only [pushedExponent, Ring.sub_eq_add_neg, exp_add]
  rfl

/-- Claim 1, in logs: the power γ moves all earlier losses to the new rate. -/
theorem pushedExponent_adds (hv : ValidValues m v) (positive : ∀ t, 0 < rate (t + 1))
    (loss : Nat → Edge → R) (t : Nat) :
    ∃ shift, ∀ path ∈ paths m v, pathWeight (pushedExponent m v rate loss t) path =
      shift - rate (t + 1) * ∑ s < t, pathWeight (loss (s + 1)) path := by
  induction t with
  | zero =>
    refine ⟨0, fun path _ => (sum_eq_zero fun e _ => ?_).trans ?_⟩
    · simp only [pushedExponent, pushedChances, log_one, if_true]; grind
    · rw [sum_range_zero]; grind
  | succ t ih =>
    obtain ⟨shift, adds⟩ := ih
    let gamma := pathSum m v (fun e => exp (pushedExponent m v rate loss t e)) m.demand (source m)
    refine ⟨rate (t + 2) / rate (t + 1) * (shift - log gamma), fun path member => ?_⟩
    have logs := (push_telescopes (exponent := pushedExponent m v rate loss t) hv source_fits
      (Nat.zero_add _) member).2
    rw [← pushedChances_succ, adds path member] at logs
    have split : pathWeight (pushedExponent m v rate loss (t + 1)) path =
        rate (t + 2) / rate (t + 1) * (∑ e ∈ path, log (pushedChances m v rate loss (t + 1) e)) -
          rate (t + 2) * pathWeight (loss (t + 1)) path := by
      simp only [pathWeight, ← sum_mul_left, ← sum_sub]
      rfl
    have := ne_of_gt (positive t)
    rw [split, logs, sum_range_succ]
    clear adds logs split positive; grind

theorem walk_pushedChances (hv : ValidValues m v) (positive : ∀ t, 0 < rate (t + 1))
    (loss : Nat → Edge → R) (t : Nat) :
    walk m v (pushedChances m v rate loss (t + 1)) =
      hedge (strategies m v) (rate (t + 1)) fun bid =>
        ∑ s < t, pathWeight (loss (s + 1)) (pathOf m bid) := by
  obtain ⟨shift, adds⟩ := pushedExponent_adds hv positive loss t
  rw [pushedChances_succ]
  exact walk_push_eq_hedge hv fun bid hb => adds _ (mem_paths.mpr ⟨bid, mem_strategies.mp hb, rfl⟩)

/-! ## Algorithm 5 -/

theorem edgeLoss_affine (competing : List Nat) (e : Edge) :
    edgeLoss m v competing e =
      lossSlope m competing e * v e.unit + lossIntercept m competing e := by
  simp only [edgeLoss, pacedLoss, lossSlope, lossIntercept, Semiring.add_zero, Field.div_eq_mul_inv]
  generalize (1 + m.alpha)⁻¹ = scale
  grind

theorem scaledSum_eq (positive : ∀ t, 0 < rate (t + 1)) (coefficient : Nat → R) (t : Nat) :
    scaledSum rate coefficient t = -(rate (t + 1) * ∑ s < t, coefficient (s + 1)) := by
  induction t with
  | zero => rw [scaledSum, sum_range_zero]; grind
  | succ t ih =>
    have := ne_of_gt (positive t)
    rw [scaledSum, ih, sum_range_succ]
    clear ih positive; grind

theorem walk_sharedChances (hv : ValidValues m v) (positive : ∀ t, 0 < rate (t + 1))
    (competing : Nat → List Nat) (t : Nat) :
    walk m v (sharedChances m v rate competing (t + 1)) =
      hedge (strategies m v) (rate (t + 1)) fun bid =>
        ∑ s < t, pathWeight (edgeLoss m v (competing (s + 1))) (pathOf m bid) := by
  refine walk_push_eq_hedge (shift := 0) hv fun bid _ => ?_
  -- Eq. (50).
  simp only [pathWeight]
  rw [sum_comm, ← sum_mul_left, Ring.sub_eq_add_neg, AddCommMonoid.zero_add, ← sum_neg]
  refine sum_congr fun e _ => ?_
  simp only [Nat.add_sub_cancel, scaledSum_eq positive, edgeLoss_affine, sum_add, sum_mul_right]
  grind

/-! ## The learner `full`, whose regret is bounded elsewhere, is the same Hedge -/

theorem full_total {g : Game R} (hc : ValidContexts g.market g.contexts) (none : g.budget = none)
    {t : Nat} {p : State R × R} (h : p ∈ states g (full g.toSetting) t) (v : Values R) (e : Edge) :
    p.1.total v e = ∑ s < t, edgeLoss g.market v (g.competing (s + 1)) e := by
  induction t generalizing p with
  | zero => rw [mem_certain.mp h]; rfl
  | succ t ih =>
    obtain ⟨before, hb, r, hr, same⟩ := mem_states_succ h
    obtain ⟨_, _, _, _, round⟩ := mem_comingRound hr
    rw [same, round, sum_range_succ, ← ih hb, rounds_of_mem_states hb]
    simp only [update, active_of_no_budget none, if_true, full, loss, dual_of_no_budget hc none hb,
      dualCap_of_no_budget none]
    rfl

theorem full_plays_hedge {g : Game R} (hc : ValidContexts g.market g.contexts)
    (none : g.budget = none) {t : Nat} {p : State R × R} (h : p ∈ states g (full g.toSetting) t) :
    play g.toSetting (full g.toSetting) p.1 v =
      hedge (strategies g.market v) (g.rate (t + 1)) fun bid =>
        ∑ s < t, pathWeight (edgeLoss g.market v (g.competing (s + 1))) (pathOf g.market bid) := by
  rw [play_of_active (active_of_no_budget none)]
  simp only [full, hedgeBids, rounds_of_mem_states h, pathWeight, full_total hc none h]
  congr 1
  exact funext fun _ => sum_comm ..

end Paybid
