"""Pool an exact validation AUC across PyTorch workers.

torchrun --nproc-per-node 2 --master-addr 127.0.0.1 examples/distributed_auc.py
"""

import torch
import torch.distributed as dist

import rocsolid as rs


def validation_set() -> tuple[torch.Tensor, torch.Tensor]:
    """Return synthetic labels and bfloat16 logits, the same in every worker."""
    generator = torch.Generator().manual_seed(0)
    labels = torch.rand(10_001, generator=generator) < 0.3
    return labels, (torch.randn(10_001, generator=generator) + labels).bfloat16()


def main() -> None:
    dist.init_process_group("gloo")
    rank, workers = dist.get_rank(), dist.get_world_size()
    # Slicing gives each row to one worker. A DistributedSampler repeats rows to even them out.
    labels, logits = (values[rank::workers] for values in validation_set())

    accumulator = rs.Accumulator()
    for batch in zip(labels.split(256), logits.split(256), strict=True):
        accumulator.update(*batch)

    parts = [None] * workers
    dist.all_gather_object(parts, accumulator)
    pooled = rs.Accumulator()
    for part in parts:
        pooled.merge(part)
    print(f"worker {rank}: AUC {pooled.roc().auc}\n", end="")
    dist.destroy_process_group()


if __name__ == "__main__":
    main()
