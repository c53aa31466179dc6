"""Join the averaged weights of both levels' checkpoints into the file that the package ships."""

import argparse
from pathlib import Path

import torch
from safetensors.torch import save_file

from hinterland.models.terrain import SHIPPED_WEIGHTS


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkpoints", type=Path)
    parser.add_argument("--out", type=Path, default=SHIPPED_WEIGHTS)
    args = parser.parse_args()
    tensors = {}
    for level in ("coarse", "fine"):
        saved = torch.load(args.checkpoints / f"{level}.pt", weights_only=True)
        print(f"{level}: {saved['step']} steps")
        for name, tensor in saved["average"].items():
            if name.startswith("module."):
                tensors[level + name.removeprefix("module")] = tensor.half().contiguous()
    save_file(tensors, args.out)


if __name__ == "__main__":
    main()
