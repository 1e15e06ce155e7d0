"""Eight simulated cards for `validate`."""

from cli.command import BUILD

QUICK = "--duration", "0.1"
CARD = "memory=96M"


def rig(odd: str = "", at: int = 5, count: int = 8) -> str:
    """Like cards, of which one has the `odd` settings too."""
    return ";".join(f"{CARD},{odd}" if card == at else CARD for card in range(count))


def rig_environment(count: int = 8) -> dict[str, str]:
    """Naming the cards keeps any real ones on the bus from counting as missing."""
    memo = BUILD / "sim" / "memo"
    memo.mkdir(exist_ok=True)
    return {"SIM_MEMO": str(memo), "CUDA_VISIBLE_DEVICES": ",".join(map(str, range(count)))}
