"""The co-operative game solved straight from the booklet. It shares no code with the solver."""

from functools import cache
from itertools import permutations, product


def win_probability(setup):
    """The mean over every order of the cards that has Wally's among them."""
    cards = range(len(setup.rules.islands))
    deals = [deal for deal in permutations(cards, setup.islands_in_play) if 0 in deal]
    if setup.rules.bonus_to == "anyone" and not setup.rules.head_start:
        deals = [deal for deal in deals if list(deal) == sorted(deal)]
    games = (Game(setup, deal) for deal in deals)
    return sum(game.openings(game.first_stacks(), 0)[0, 0] for game in games) / len(deals)


class Game:
    def __init__(self, setup, deal):
        self.setup, self.rules = setup, setup.rules
        self.islands = [setup.rules.islands[card] for card in deal]
        self.height = 5 if setup.rules.light == "rolled" else 4
        self.seats = setup.players if setup.rules.bonus_to == "others" else 1
        self.rolls = list(product(*setup.rules.dice))
        self.openings, self.fits, self.placed = cache(self.openings), cache(self.fits), cache(self.placed)

    def first_stacks(self):
        """The head start, put down a disk at a time on the first island that has room."""
        given, each = self.rules.head_start, self.setup.islands_per_player
        firsts = [0] * given if isinstance(given, int) else []
        for seat, disks in enumerate(() if isinstance(given, int) else given):
            firsts += [seat * each] * disks
        stacks, offered = ((),) * len(self.islands), [0] * len(self.islands)
        for island in firsts:
            while offered[island] == 4:
                island += 1
            offered[island] += 1
            wanted = island, self.islands[island][len(stacks[island]) % 2]
            stacks = next((built for *move, built in self.fits(stacks) if tuple(move) == wanted), stacks)
        return stacks

    def fits(self, stacks):
        """(island, colour, the stacks afterwards) for every piece that fits."""
        supply, found = self.rules.supply, []
        for island, (stack, pair) in enumerate(zip(stacks, self.islands, strict=True)):
            colours = ["yellow"] * (self.height - len(stack)) if len(stack) >= 4 else []
            for colour in pair if len(stack) < 4 else ():
                limit = dict(supply).get(colour) if isinstance(supply, tuple) else supply
                used = sum(other[:4].count(colour) for other in stacks)
                if stack[-1:] != (colour,) and (limit is None or used < limit):
                    colours.append(colour)
            found += [(island, c, (*stacks[:island], (*stack, c), *stacks[island + 1 :])) for c in colours]
        return found

    def openings(self, stacks, boat):
        """The value of each (Wally, seat) at the start of a turn, by iteration from zero."""
        values = dict.fromkeys(product(range(len(stacks)), range(self.seats)), 0.0)
        while True:
            before = dict(values)
            for wally, seat in reversed(before):
                total = 0.0
                for roll in self.rolls:
                    held = tuple(sorted(face for face in roll if face != "boat"))
                    if "boat" not in roll:
                        total += self.turn(stacks, boat, wally, seat, held, values)
                    elif boat < self.setup.sea_cards:
                        total += self.placed(stacks, boat + 1, wally, seat, held)
                values[wally, seat] = total / len(self.rolls)
            if all(values[key] - before[key] < 1e-14 for key in values):
                return values

    def placed(self, stacks, boat, wally, seat, held):
        if all(len(stack) == self.height for stack in stacks):
            return 1.0
        return self.turn(stacks, boat, wally, seat, held, self.openings(stacks, boat))

    def turn(self, stacks, boat, wally, seat, held, openings):
        options = [
            self.placed(built, boat, wally, seat, held[: held.index(face)] + held[held.index(face) + 1 :])
            for _, colour, built in self.fits(stacks)
            if (face := colour if colour in held else "wild") in held
        ]
        lands = (wally + len(held)) % len(stacks)
        if not options and wally + len(held) >= len(stacks):
            options = [
                self.placed(built, boat, lands, seat, ())
                for island, _, built in self.fits(stacks)
                if self.seats == 1 or island // self.setup.islands_per_player != seat
            ]
        return max(options) if options else openings[lands, (seat + 1) % self.seats]
