"""Positions written out by hand, and random set-ups."""

from dataclasses import replace

from lighthouse import Roll, load_setup, start, step

DIE = ["red", "blue", "green", "white", "yellow", "boat"]
ISLANDS = [["red", "blue"], ["green", "white"], ["blue", "green"], ["white", "red"]]


def table(*stacks, seat=0, boat=0, wally=0, **options):
    """An island of ISLANDS for each stack. A stack is written "red blue", and ends in "*" if finished."""
    players = options.pop("players", 2)
    options = {"islands": ISLANDS, "dice": [DIE, DIE], "islands_per_player": len(stacks) // players} | options
    state = start(load_setup(players=players, **options), cards=range(len(stacks)))
    lighthouses = tuple(
        replace(house, disks=tuple(stack.rstrip("*").split()), finished=stack.endswith("*"))
        for house, stack in zip(state.lighthouses, stacks, strict=True)
    )
    return replace(state, lighthouses=lighthouses, seat=seat, boat=boat, wally=wally)


def after(state, *actions):
    """The state after these actions. A roll is written "red boat"."""
    for action in actions:
        state, _ = step(state, Roll(tuple(action.split())) if isinstance(action, str) else action)
    return state


def stacks(state):
    return [" ".join(house.disks) + "*" * house.finished for house in state.lighthouses]


def random_setup(rng, *, islands, players=2, faces=4, **fixed):
    """Every option drawn at random, with repeated islands and faces, and one to three dice."""
    colours = ["red", "blue", "green", "yellow"][: rng.randint(2, 4)]
    dice = [
        rng.choices([*colours, "yellow", "boat"], k=rng.randint(2, faces))
        for _ in range(rng.choice([1, 2, 2, 3]))
    ]
    dice[0] += ["boat"] * (rng.random() < 0.8)
    cards = [rng.sample(colours, 2) for _ in range(islands + rng.randint(0, 1))]
    options = {
        "players": players,
        "islands_per_player": islands // players,
        "islands": cards,
        "dice": dice,
        "sea_cards": rng.randint(0, 3),
        "light": rng.choice(["free", "rolled"]),
        "supply": rng.choice([None, None, None, 2 * islands - 1, {cards[-1][0]: 2 * islands - 2}]),
        "bonus_to": rng.choice(["anyone", "others"]),
        "boat_returns": rng.choice(["first", "last"]),
        "steal_on": rng.choice(["arrival", "every_move"]),
        "bonus_on": rng.choice(["lap", "every_island"]),
    }
    if rng.random() < 0.4:
        for die in rng.sample(dice, rng.randint(1, len(dice))):
            die.append("wild")
    return load_setup(**options | fixed)
