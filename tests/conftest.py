import os

# Test workers already fill the cores, and BLAS threads on top of them only compete.
os.environ.setdefault("OMP_NUM_THREADS", "1")
