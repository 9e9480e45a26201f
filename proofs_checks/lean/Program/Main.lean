import Paybid.Model.Game
import Program.Json
/-!
# The model as a program that speaks protocol 1

Each answer comes from the definitions that the theorems are about. They list every strategy, so
the program asks for small markets. It trusts its input, as the judge sends only valid requests.
-/
namespace Paybid
open Lean

deriving instance Hashable for Node, Edge

structure Session where
  setting : Setting Number
  learner : Learner Number
  state : State Number

/-- The same state, with its sums looked up and not worked out again from the first round. Every
learner's charge is affine in the value of the edge's unit, so two numbers hold an edge's sum. -/
def tabulated (m : Market Number) (s : State Number) : State Number :=
  let totals := Std.HashMap.ofList <| (edges m fun _ => 1).map fun e =>
    let atZero := s.total (fun _ => 0) e
    (e, (s.total (fun unit => indicator (unit = e.unit)) e - atZero, atZero))
  let counts := Std.HashMap.ofList <| (pairs m).map fun a => (a, s.playableRounds a.1 a.2)
  { s with
    total := fun v e => let (slope, atZero) := totals.getD e (0, 0); slope * v e.unit + atZero
    playableRounds := fun unit ticks => counts.getD (unit, ticks) 0 }

/-- The outcome at which the chances, added up in order, pass `point`. -/
def outcomeAt (point : Float) : List (Bid × Float) → Bid
  | [] => []
  | [(bid, _)] => bid
  | (bid, chance) :: rest => if point < chance then bid else outcomeAt (point - chance) rest

def draw (bids : Dist Number Bid) (count : Nat) : IO (List Bid) := do
  let possible := (bids.map fun p => (p.1, p.2.toFloat)).filter (0 < ·.2)
  (List.range count).mapM fun _ => do
    return outcomeAt ((← IO.rand 0 (2 ^ 50 - 1)).toFloat.scaleB (-50)) possible

def hello : Json := json% {
  protocol: 1,
  name: "the Lean model",
  ops: ["clear", "count", "best", "start", "probabilities", "sample", "observe"],
  algorithms: ["full", "bandit-known", "bandit-unknown", "bandit-unknown-printed"],
  budget: true,
  max_demand: 3,
  max_ticks: 5,
  cover: "lexicographic"
}

def answer (current : IO.Ref (Option Session)) (request : Json) : ExceptT String IO Json := do
  let session : ExceptT String IO Session := do
    (← current.get).getDM (throw "no learner is started")
  let comingBids : ExceptT String IO (Dist Number Bid) := do
    let ⟨c, learner, s⟩ ← session
    return play c learner s (← readValues request)
  match (← field request "op" : String) with
  | "hello" => return hello
  | "clear" =>
    let m : Market Number ← field request "market"
    let bid : Bid ← field request "bid"
    let competing : List Nat ← field request "competing"
    let .exact ticks := payment m bid competing / m.tick | throw "the payment is not exact"
    let earned := utility m (← readValues request) bid competing
    return json% {
      allocation: $(allocation m bid competing), payment: $(ticks.floor), utility: $earned}
  | "count" =>
    let m : Market Number ← field request "market"
    return json% {count: $(toString (strategies m (← readValues request)).length)}
  | "best" =>
    let m : Market Number ← field request "market"
    let v ← readValues request
    let history : List (List Nat) ← field request "history"
    let bid := bestBid m v history
    return json% {bid: $bid, utility: $(∑ competing ∈ history, utility m v bid competing)}
  | "start" =>
    let c ← readSetting request
    current.set (some ⟨c, ← readLearner request c, start⟩)
    IO.setRandSeed (← field request "seed")
    return json% {}
  | "probabilities" =>
    let bids ← comingBids
    let asked : List Bid ← field request "bids"
    return json% {probabilities: $(asked.map fun bid => chance bids (· = bid))}
  | "sample" => return json% {bids: $(← draw (← comingBids) (← field request "count"))}
  | "observe" =>
    let ⟨c, learner, s⟩ ← session
    let v ← readValues request
    let bid : Bid ← field request "bid"
    let round ← match (← field request "allocation" : Option Nat) with
      | some won => pure ⟨v, bid, won, []⟩
      | none => pure (cleared c.market v bid (← field request "competing"))
    current.set (some ⟨c, learner, tabulated c.market (update c learner s round)⟩)
    return json% {}
  | other => throw s!"unknown op {other}"

end Paybid

open Lean Paybid in
def main : IO Unit := do
  let current ← IO.mkRef none
  repeat
    let line ← (← IO.getStdin).getLine
    if line.isEmpty then break
    let request := (Json.parse line).toOption.getD .null
    let reply := match ← (answer current request).run with
      | .ok fields => fields
      | .error message => json% {error: $message}
    IO.println (reply.setObjVal! "id" (request.getObjValD "id")).compress
    (← IO.getStdout).flush
