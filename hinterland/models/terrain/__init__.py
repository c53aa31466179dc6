"""The two-level terrain diffusion model."""

from pathlib import Path

SHIPPED_WEIGHTS = Path(__file__).with_name("terrain.safetensors")
