"""A plain PyTorch loop that reports after each epoch, and can be paused and resumed. The study says when it ends."""

import itertools
import time

import torch
from sklearn.datasets import load_digits
from sklearn.model_selection import train_test_split
from torch import nn

DEVICE = "cuda" if torch.cuda.is_available() else "cpu"

images, labels = load_digits(return_X_y=True)
parts = train_test_split(images.astype("float32") / 16, labels, test_size=0.4, random_state=0)
x_train, x_valid, y_train, y_valid = (torch.tensor(part, device=DEVICE) for part in parts)


def build(width, dropout, learning_rate):
    network = nn.Sequential(nn.Linear(64, width), nn.ReLU(), nn.Dropout(dropout), nn.Linear(width, 10)).to(DEVICE)
    return network, torch.optim.Adam(network.parameters(), learning_rate)


def train_one_epoch(network, optimizer, batch_size):
    network.train()
    for rows in torch.randperm(len(x_train)).to(DEVICE).split(batch_size):
        optimizer.zero_grad()
        nn.functional.cross_entropy(network(x_train[rows]), y_train[rows]).backward()
        optimizer.step()


def clock():
    if DEVICE == "cuda":
        torch.cuda.synchronize()  # A GPU is still at work when the call that started it returns.
    return time.perf_counter()


def save(path, network, optimizer, seconds):
    checkpoint = {"network": network.state_dict(), "optimizer": optimizer.state_dict(), "seconds": seconds}
    torch.save(checkpoint | {"cpu_rng": torch.get_rng_state(), "gpu_rngs": torch.cuda.get_rng_state_all()}, path)


def load(path, network, optimizer):
    """Returns the seconds of training so far. If it raises, mobobench starts the training again."""
    checkpoint = torch.load(path, map_location="cpu")
    network.load_state_dict(checkpoint["network"])
    optimizer.load_state_dict(checkpoint["optimizer"])
    torch.set_rng_state(checkpoint["cpu_rng"])
    torch.cuda.set_rng_state_all(checkpoint["gpu_rngs"][: torch.cuda.device_count()])
    return checkpoint["seconds"]


def evaluate(parameters, seed, folder, resume_from):
    torch.manual_seed(seed)
    network, optimizer = build(parameters["width"], parameters["dropout"], parameters["learning_rate"])
    seconds = load(folder / f"epoch-{resume_from}.pt", network, optimizer) if resume_from else 0.0
    for epoch in itertools.count(resume_from + 1):
        started = clock()
        train_one_epoch(network, optimizer, parameters["batch_size"])
        seconds += clock() - started
        with torch.no_grad():
            error = (network.eval()(x_valid).argmax(dim=1) != y_valid).float().mean().item()
        save(folder / f"epoch-{epoch}.pt", network, optimizer, seconds)  # Any epoch may be the pick.
        yield {"epoch": epoch, "error": error, "seconds": seconds}


# A worker's first epoch loads the kernels, which is no cost of the model that happens to come first.
train_one_epoch(*build(width=64, dropout=0.1, learning_rate=0.01), batch_size=256)
