"""The training loop: seeded by step, so that a stopped run resumes into the same result."""

import math
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import torch
from torch import nn
from torch.optim import Optimizer

from radiogenomics.io.files import replacing
from radiogenomics.segment.network import fold

# Images, target masks, and per region whether its mask can be learned from these images.
Example = tuple[np.ndarray, np.ndarray, np.ndarray]
# Draws a batch. The flag asks for fewer and larger patches, for the last steps.
Sampler = Callable[[np.random.Generator, bool], list[Example]]

LAST_SHARE = 0.12
WARM_UP_STEPS = 150
CHECKPOINT_STEPS = 200


def fit(
    network: nn.Module, optimiser: Optimizer, draw: Sampler, checkpoint: Path, steps: int, seed: int
) -> None:
    """The optimiser's learning rate is the peak, between a warm-up and a cosine decay."""
    network.to(memory_format=torch.channels_last_3d)
    rate, first = optimiser.param_groups[0]["lr"], 0
    # Emulated bfloat16 is far slower than float32.
    halved = any(map(torch.cpu.get_capabilities().get, ("avx512_bf16", "amx_bf16", "bf16")))
    if checkpoint.exists():
        state = torch.load(checkpoint, weights_only=True)
        network.load_state_dict(state["network"])
        optimiser.load_state_dict(state["optimiser"])
        first = state["step"]
    losses = []
    for step in range(first, steps):
        # The last steps freeze batch normalisation and widen the view, as in use.
        last = step >= (1 - LAST_SHARE) * steps
        network.train(not last)
        decay = (1 + math.cos(math.pi * step / steps)) / 2
        optimiser.param_groups[0]["lr"] = rate * min((step + 1) / WARM_UP_STEPS, 0.01 + decay)
        images, targets, known = zip(*draw(np.random.default_rng([seed, step]), last), strict=True)
        with torch.autocast("cpu", torch.bfloat16, enabled=halved):
            logits = network(_batch(images))
        loss = _loss(logits.float(), _batch(targets).float(), torch.from_numpy(np.stack(known)).float())
        optimiser.zero_grad()
        loss.backward()
        nn.utils.clip_grad_norm_(network.parameters(), 2.0)
        optimiser.step()
        losses.append(loss.item())
        if (step + 1) % CHECKPOINT_STEPS == 0 or step + 1 == steps:
            state = {"network": network.state_dict(), "optimiser": optimiser.state_dict(), "step": step + 1}
            with replacing(checkpoint) as partial:
                torch.save(state, partial)
            print(f"step {step + 1}: loss {np.mean(losses):.4f}, {time.process_time():.0f} CPU s", flush=True)
            losses.clear()


def load_weights(network: nn.Module, checkpoint: Path) -> None:
    network.load_state_dict(torch.load(checkpoint, weights_only=True)["network"])


def _batch(volumes: tuple[np.ndarray, ...]) -> torch.Tensor:
    folded = torch.from_numpy(np.stack([fold(volume) for volume in volumes]))
    return folded.contiguous(memory_format=torch.channels_last_3d)


def _loss(logits: torch.Tensor, targets: torch.Tensor, known: torch.Tensor) -> torch.Tensor:
    """Cross-entropy plus soft Dice, the latter half over the batch and half per patch, for small tumours."""

    def per_region(values: torch.Tensor) -> torch.Tensor:
        totals = values.permute(0, 2, 3, 4, 1).flatten(1, 3).sum(dim=1)
        return totals.unflatten(1, (-1, 8)).sum(dim=2) * known

    entropy = per_region(nn.functional.softplus(logits) - logits * targets)
    chances = logits.sigmoid()
    overlap, truth = 2 * per_region(chances * targets), per_region(targets)
    size = per_region(chances) + truth
    pooled = 1 - (overlap.sum(dim=0) + 50) / (size.sum(dim=0) + 50)
    present = truth > 200
    single = ((1 - overlap / (size + 1)) * present).sum() / present.sum().clamp(min=1)
    return 2 * entropy.sum() / logits.numel() + (pooled.mean() + single) / 2
