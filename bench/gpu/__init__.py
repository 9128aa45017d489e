"""The code of bench/gpu_report. Only timing/ needs more than the standard library."""
