import Lean.Data.Json
import Paybid.Model.Learners
import Program.Number
/-! # Reading protocol 1's requests into the model's types -/
namespace Paybid
open Lean

def field {α : Type} [FromJson α] (json : Json) (name : String) : Except String α :=
  json.getObjValAs? α name

/-- A number means its decimal digits. -/
instance : FromJson Rat where
  fromJson? json := do
    let number ← json.getNum?
    return mkRat number.mantissa (10 ^ number.exponent)

instance : FromJson Number := ⟨fun json => .exact <$> fromJson? json⟩

/-- Written by hand, since Lean prints a float to six decimal places only. -/
instance : ToJson Number where
  toJson x :=
    let (fraction, exponent) := x.toFloat.frExp
    let digits := (fraction.scaleB 53).toInt64.toInt
    let places := if digits = 0 then 0 else (53 - exponent).toNat
    if x.toFloat.isFinite then .num ⟨digits * 2 ^ (exponent - 53).toNat * 5 ^ places, places⟩
    else .null

def readValues (json : Json) : Except String (Values Number) := do
  let values : Array Number ← field json "values"
  return (values.getD · 0)

instance : FromJson (Market Number) where
  fromJson? json := do
    let tick : Rat ← field json "tick"
    return {
      demand := ← field json "demand"
      supply := ← field json "supply"
      top := (1 / tick).floor.toNat
      tick := .exact tick
      alpha := ← field json "alpha"
      winsTies := (← field json "ties") == "win" }

instance : FromJson (Budget Number) where
  fromJson? json := return { rho := ← field json "rho", horizon := ← field json "horizon" }

def readSetting (json : Json) : Except String (Setting Number) := do
  let eta : Number ← field json "eta"
  let decays := (← field json "decay") == "sqrt"
  return {
    market := ← field json "market"
    rate := fun t => if decays then eta / sqrt (t : Number) else eta
    budget := ← field json "budget" }

def readLearner (json : Json) (c : Setting Number) : Except String (Learner Number) := do
  match (← field json "algorithm" : String) with
  | "full" => return full c
  | "bandit-known" =>
    let contexts : List Json ← field json "contexts"
    return banditKnown c (← contexts.mapM fun c => return (← readValues c, ← field c "probability"))
  | "bandit-unknown-printed" => return banditUnknownPrinted c (← field json "delta")
  | "bandit-unknown" => return banditUnknown c (← field json "delta")
  | other => throw s!"unknown algorithm {other}"

end Paybid
