import Lean
import Paybid.Theorems
/-! Prints, as JSON, each theorem of `Paybid/Theorems.lean`, once for each statement that it bears
on. `record.py` runs this. -/
open Lean Paybid

/-- A theorem's hypotheses and conclusion, as its source spells them. -/
def statementText (name : Name) (source : String) (range : DeclarationRange) : CoreM String := do
  let lines := (source.splitOn "\n").extract (range.pos.line - 1) range.endPos.line
  let text := "\n".intercalate lines
  let command ← ofExcept (Parser.runParserCategory (← getEnv) `command text)
  let some keyword := command.find? (·.isOfKind ``Parser.Command.theorem) >>= (·.getPos?)
    | throwError "{name} is not written as a theorem"
  let some stop := command.find? (·.isOfKind ``Parser.Command.declSig) >>= (·.getTailPos?)
    | throwError "{name} has no statement"
  return String.Pos.Raw.extract text keyword stop

def entriesOf (name : Name) (statement : String) : CoreM (List Json) := do
  let some tag := evidenceTag.getParam? (← getEnv) name | throwError "{name} has no evidence tag"
  let some claim ← findDocString? (← getEnv) name | throwError "{name} has no docstring"
  let axioms := (← collectAxioms name).map toString |>.qsort (· < ·)
  return tag.statementIds.map fun id => json% {
    name: $(name.toString),
    statement_id: $(id),
    kind: $(tag.kind),
    claim: $(claim),
    statement: $(statement),
    axioms: $(axioms)
  }

run_meta do
  let env ← getEnv
  let source ← IO.FS.readFile "Paybid/Theorems.lean"
  let some index := env.getModuleIdx? `Paybid.Theorems | throwError "Paybid.Theorems is not built"
  let mut entries := #[]
  for constant in env.header.moduleData[index]!.constants do
    if let some place ← findDeclarationRanges? constant.name then
      let statement ← statementText constant.name source place.range
      entries := entries.push (place.range.pos.line, ← entriesOf constant.name statement)
  IO.println (toJson ((entries.qsort (·.1 < ·.1)).toList.flatMap (·.2)))
