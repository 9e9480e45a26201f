import Paybid.Operations
/-!
# The numbers that the program runs on

A number stays an exact fraction until it meets `exp` or `log`. So overbidding and the budget are
decided exactly. After that it is a float with an exponent of any size, so that Eq. (22) can be
computed as it is written, without overflow.
-/
namespace Paybid

/-- `mantissa` times 2 to the power `exponent`. -/
structure Wide where
  mantissa : Float
  exponent : Int

namespace Wide

def normal (mantissa : Float) (exponent : Int) : Wide :=
  if mantissa == 0 then ⟨0, 0⟩
  else if 1e-22 < mantissa.abs && mantissa.abs < 1e22 then ⟨mantissa, exponent⟩
  else ⟨mantissa.frExp.1, mantissa.frExp.2 + exponent⟩

def toFloat (x : Wide) : Float := x.mantissa.scaleB x.exponent

def add (x y : Wide) : Wide :=
  if x.mantissa == 0 then y
  else if y.mantissa == 0 then x
  else
    let top := max x.exponent y.exponent
    normal (x.mantissa.scaleB (x.exponent - top) + y.mantissa.scaleB (y.exponent - top)) top

def neg (x : Wide) : Wide := ⟨-x.mantissa, x.exponent⟩

def sub (x y : Wide) : Wide := x.add y.neg

def mul (x y : Wide) : Wide := normal (x.mantissa * y.mantissa) (x.exponent + y.exponent)

def div (x y : Wide) : Wide := normal (x.mantissa / y.mantissa) (x.exponent - y.exponent)

def logTwo : Float := Float.log 2

def exp (x : Wide) : Wide :=
  let doublings := (x.toFloat / logTwo).round
  ⟨(x.toFloat - doublings * logTwo).exp, doublings.toInt64.toInt⟩

def log (x : Wide) : Wide := normal (x.mantissa.log + Float.ofInt x.exponent * logTwo) 0

end Wide

inductive Number where
  | exact (value : Rat)
  | rounded (value : Wide)

namespace Number

/-- `Float.ofInt`, by a much faster way for the integers that fit a machine word. -/
def floatOf (n : Int) : Float := if n.natAbs < 2 ^ 62 then n.toInt64.toFloat else .ofInt n

def toWide : Number → Wide
  | exact q => .normal (floatOf q.num / floatOf q.den) 0
  | rounded x => x

def toFloat (x : Number) : Float := x.toWide.toFloat

@[inline] def combine (onExact : Rat → Rat → Rat) (onRounded : Wide → Wide → Wide) :
    Number → Number → Number
  | exact p, exact q => exact (onExact p q)
  | x, y => rounded (onRounded x.toWide y.toWide)

def le : Number → Number → Bool
  | exact p, exact q => p ≤ q
  | x, y => (x.toWide.sub y.toWide).mantissa ≤ 0

instance : NatCast Number := ⟨fun n => exact n⟩
instance (n : Nat) : OfNat Number n := ⟨exact n⟩
instance : Add Number := ⟨combine (· + ·) Wide.add⟩
instance : Sub Number := ⟨combine (· - ·) Wide.sub⟩
instance : Mul Number := ⟨combine (· * ·) Wide.mul⟩
instance : Div Number := ⟨combine (· / ·) Wide.div⟩
instance : Neg Number := ⟨(0 - ·)⟩
instance : LE Number := ⟨fun x y => le x y⟩
instance : DecidableLE Number := fun x y => inferInstanceAs (Decidable (le x y = true))
instance : ExpLog Number := ⟨fun x => rounded x.toWide.exp, fun x => rounded x.toWide.log⟩

end Number
end Paybid
