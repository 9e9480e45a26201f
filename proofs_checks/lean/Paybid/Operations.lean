/-!
# Bare operations, finite sums and finite chance

The model's definitions ask of their numbers only the operations that they use, and no laws. So the
same definitions serve the theorems, over an ordered field, and the program, over machine numbers.
-/
namespace Paybid

/-- The two operations that the model needs besides arithmetic and comparison. -/
class ExpLog (R : Type) where
  exp : R → R
  log : R → R

export ExpLog (exp log)

variable {R : Type} {α β : Type}
variable [Add R] [Sub R] [Mul R] [Div R] [OfNat R 0] [OfNat R 1] [OfNat R 2] [NatCast R] [ExpLog R]

/-- The square root of a positive number. -/
def sqrt (x : R) : R := exp (log x / 2)

/-- A positive number to any power. -/
def rpow (x y : R) : R := exp (y * log x)

/-- 1 if the condition holds, and otherwise 0. -/
def indicator (condition : Prop) [Decidable condition] : R := if condition then 1 else 0

/-- The sum of `f` over a list, written `∑ x ∈ xs, f x`. -/
def sumOver {ι R : Type} [Add R] [Zero R] (xs : List ι) (f : ι → R) : R := (xs.map f).sum

@[inherit_doc sumOver] notation "∑ " x:max " ∈ " xs ", " body:67 => sumOver xs fun x => body

/-- The sum over `t = 0, …, n − 1`. -/
notation "∑ " t:max " < " n ", " body:67 => sumOver (List.range n) fun t => body

def productOver (xs : List α) (f : α → R) : R := xs.foldr (fun x rest => f x * rest) 1

notation "∏ " x:max " ∈ " xs ", " body:67 => productOver xs fun x => body

/-- A finite distribution: outcomes with their chances. The chances of a repeated outcome add up. -/
abbrev Dist (R α : Type) := List (α × R)

/-- The expected value of `f`. -/
def expect (d : Dist R α) (f : α → R) : R := ∑ p ∈ d, p.2 * f p.1

/-- The chance of an event. -/
def chance (d : Dist R α) (event : α → Prop) [DecidablePred event] : R :=
  expect d fun x => indicator (event x)

def certain (x : α) : Dist R α := [(x, 1)]

def uniform (items : List α) : Dist R α :=
  let each := 1 / (items.length : R)
  items.map fun x => (x, each)

def scaled (factor : R) (d : Dist R α) : Dist R α := d.map fun p => (p.1, factor * p.2)

/-- Draw from `d`, and then from `next` of what was drawn. -/
def andThen (d : Dist R α) (next : α → Dist R β) : Dist R β :=
  d.flatMap fun p => scaled p.2 (next p.1)

/-- Eq. (31): draw from `rare` with chance `delta`, and otherwise from `usual`. -/
def mix (delta : R) (usual rare : Dist R α) : Dist R α :=
  scaled (1 - delta) usual ++ scaled delta rare

end Paybid
