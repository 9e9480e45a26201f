import Lean.Attributes
import Lean.Elab.Command
import Lean.Util.CollectAxioms
/-!
# The tag of a final theorem

`@[evidence proved "eq-3"]` says which statements of the ledger a theorem bears on, and how: each is
`proved` in full, or this is one `step` of its proof, or a `counterexample` to it. The build fails
if a tagged theorem rests on anything but Lean's three axioms.
-/
namespace Paybid
open Lean

structure Evidence where
  kind : String
  statementIds : List String
  deriving Inhabited

syntax (name := evidence) "evidence " ident str+ : attr

initialize evidenceTag : ParametricAttribute Evidence ← registerParametricAttribute {
  name := `evidence
  descr := "the statements of the ledger that a theorem bears on"
  getParam := fun name stx => do
    let `(attr| evidence $kind:ident $ids:str*) := stx | Elab.throwUnsupportedSyntax
    unless [`proved, `step, `counterexample].contains kind.getId do
      throwError "the kind of evidence must be proved, step or counterexample"
    for used in ← collectAxioms name do
      unless [``propext, ``Classical.choice, ``Quot.sound].contains used do
        throwError "{name} rests on the axiom {used}"
    return ⟨kind.getId.toString, ids.toList.map (·.getString)⟩ }

end Paybid
