"""Plain values and arrays as bytes, and back without running any code. A model's file is made of them."""
