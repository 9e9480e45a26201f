"""The Lean model and its proofs (docs/proofs.md), and the record of them."""
