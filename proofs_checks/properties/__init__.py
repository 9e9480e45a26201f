"""The five headline properties, each as the naive reference against the optimized code."""
