import Paybid.Model.Auction
/-!
# A context's DAG (Section 3.1.1)

Each node of the last layer has one edge into the sink, of weight 0. Paths and `edges` leave those
edges out; `edgeCount` and the path cover, where they matter, count them.
-/
namespace Paybid

/-- (ℓ, b_ℓ, s_ℓ), in ticks. -/
structure Node where
  layer : Nat
  bid : Nat
  total : Nat
  deriving DecidableEq

/-- An edge is fixed by its tail and the next bid. -/
structure Edge where
  tail : Node
  bid : Nat
  deriving DecidableEq

/-- The unit, counted from 0, that an edge bids on. -/
abbrev Edge.unit (e : Edge) : Nat := e.tail.layer

def Edge.head (e : Edge) : Node := ⟨e.tail.layer + 1, e.bid, e.tail.total + e.bid⟩

abbrev Path := List Edge

variable {R : Type} [Add R] [Sub R] [Mul R] [Div R] [OfNat R 0] [OfNat R 1] [NatCast R]
variable [LE R] [DecidableLE R]

/-- The paper gives the source the bid ∞, which allows the same first bids as the top bid does. -/
def source (m : Market R) : Node := ⟨0, m.top, 0⟩

/-- Eqs. (4) and (5): the bid does not rise, and the total stays within the value. -/
def outEdges (m : Market R) (v : Values R) (u : Node) : List Edge :=
  ((List.range (u.bid + 1)).map (Edge.mk u)).filter fun e =>
    price m e.head.total ≤ worth v e.head.layer

/-- Every path of `steps` edges from a node. -/
def pathsFrom (m : Market R) (v : Values R) : (steps : Nat) → Node → List Path
  | 0, _ => [[]]
  | steps + 1, u => (outEdges m v u).flatMap fun e => (pathsFrom m v steps e.head).map (e :: ·)

/-- Every path from the source to the sink. -/
def paths (m : Market R) (v : Values R) : List Path := pathsFrom m v m.demand (source m)

def pathFrom (u : Node) : Bid → Path
  | [] => []
  | b :: rest => ⟨u, b⟩ :: pathFrom (Edge.head ⟨u, b⟩) rest

/-- Eq. (19). -/
def pathOf (m : Market R) (bid : Bid) : Path := pathFrom (source m) bid

def bidOf (path : Path) : Bid := path.map (·.bid)

/-- The nodes of one layer that the source reaches. -/
def nodes (m : Market R) (v : Values R) : (layer : Nat) → List Node
  | 0 => [source m]
  | layer + 1 => (((nodes m v layer).flatMap (outEdges m v)).map Edge.head).eraseDups

/-- The edges that the source reaches, but for those into the sink. -/
def edges (m : Market R) (v : Values R) : List Edge :=
  (List.range m.demand).flatMap fun layer => (nodes m v layer).flatMap (outEdges m v)

/-- |E_v|, with the edges into the sink. -/
def edgeCount (m : Market R) (v : Values R) : Nat :=
  (edges m v).length + (nodes m v m.demand).length

/-- Eq. (7): the super DAG is the DAG of the context in which every value is 1. -/
def superEdgeCount (m : Market R) : Nat := edgeCount m fun _ => 1

/-- One strategy through each edge, those into the sink included: the lexicographically first. -/
def pathCover (m : Market R) (v : Values R) : List Bid :=
  let all := strategies m v
  let first (through : Edge → Bool) :=
    (all.find? fun bid => (pathOf m bid).any through).getD (zeroBid m)
  (edges m v).map (fun e => first (· = e)) ++ (nodes m v m.demand).map fun u => first (·.head = u)

/-! ## Weights -/

/-- Eq. (16), where `dual` is λ and `cap` is 1/ρ. With both 0 it is Eq. (10). -/
def pacedLoss (m : Market R) (dual cap : R) (value : R) (ticks : Nat) (won : Bool) : R :=
  (1 - (value - (m.alpha + dual) * price m ticks) * indicator won) / (1 + m.alpha + cap)

/-- Eq. (35). With `dual` and `cap` 0 it is Eq. (13). -/
def pacedGain (m : Market R) (dual cap : R) (value : R) (ticks : Nat) (won : Bool) : R :=
  (m.alpha + cap + (value - (m.alpha + dual) * price m ticks) * indicator won) / (1 + m.alpha + cap)

/-- Eq. (10). -/
def edgeLoss (m : Market R) (v : Values R) (competing : List Nat) (e : Edge) : R :=
  pacedLoss m 0 0 (v e.unit) e.bid (wins m competing e.unit e.bid)

/-- Eq. (6). -/
def hindsightWeight (m : Market R) (v : Values R) (history : List (List Nat)) (e : Edge) : R :=
  ∑ competing ∈ history, edgeLoss m v competing e

def pathWeight (weight : Edge → R) (path : Path) : R := ∑ e ∈ path, weight e

/-- The first of the lightest paths, or the empty path if there is none. -/
def lightest (weight : Edge → R) : List Path → Path
  | [] => []
  | [path] => path
  | path :: others =>
    let other := lightest weight others
    if pathWeight weight path ≤ pathWeight weight other then path else other

/-- A node's shortest path is the lightest of: an edge, and then its head's shortest path. -/
def shortestFrom (m : Market R) (v : Values R) (weight : Edge → R) : (steps : Nat) → Node → Path
  | 0, _ => []
  | steps + 1, u =>
    lightest weight ((outEdges m v u).map fun e => e :: shortestFrom m v weight steps e.head)

/-- Theorem 3.1's answer to Eq. (2): the bid of a shortest path. -/
def bestBid (m : Market R) (v : Values R) (history : List (List Nat)) : Bid :=
  bidOf (shortestFrom m v (hindsightWeight m v history) m.demand (source m))

end Paybid
