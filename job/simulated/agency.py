"""Made-up agency reports, which several of the demo's papers run, each under a headline of its choice."""

from typing import NamedTuple


class Report(NamedTuple):
    papers: int
    headlines: tuple[str, ...]
    lead: str


REPORTS = (
    Report(
        6,
        ("Storm Odile cuts power to 40,000 homes", "Thousands in the dark after Odile", "Odile topples coastal pylons"),
        "About 40,000 homes lost electricity overnight when Storm Odile toppled six pylons along the coast. "
        "Engineers expect to reconnect most villages by Thursday, and sports halls have opened as shelters.",
    ),
    Report(
        5,
        ("Skerry Sound tidal turbines get the go-ahead", "Ministers approve tidal power for Skerry Sound"),
        "Ministers have approved twelve tidal turbines on the seabed of Skerry Sound. The array should supply "
        "18,000 households from 2031, provided that surveys show no harm to the seal colony.",
    ),
    Report(
        4,
        ("Sleeper train returns after nineteen years", "First sleeper to the capital sells out in an hour"),
        "The sleeper train between Garnet and the capital will run again from March, nineteen years after it was "
        "withdrawn. Berths for the first departure sold out within an hour.",
    ),
    Report(
        3,
        ("Hospital roof becomes the county's largest solar array", "Solar panels to halve hospital's energy bill"),
        "Heron General Hospital has switched on 2,400 solar panels above its wards and car park. Managers say that "
        "the saving on energy will pay for eleven more midwives.",
    ),
    Report(
        3,
        ("Bronze Age boat found under a supermarket", "Builders uncover 3,000-year-old oak boat"),
        "Builders digging a supermarket's basement have uncovered an oak boat from the Bronze Age. Archaeologists "
        "will lift the nine-metre hull in one piece, and soak it in wax for two summers.",
    ),
    Report(
        2,
        ("Rail fares frozen until 2028",),
        "Season tickets on the valley railway will cost the same until 2028, the operator has promised, after "
        "passenger numbers passed their previous record.",
    ),
    Report(
        2,
        ("Goalkeeper's header wins the cup for Dune Rovers", "Rovers lift the cup with a 96th-minute header"),
        "Dune Rovers won the county cup when their goalkeeper headed in a corner in the 96th minute. It is the "
        "club's first trophy since 1974.",
    ),
    Report(
        1,
        ("Village buys its own battery",),
        "Shareholders in Juniper have bought a battery the size of a shipping container. It stores the afternoon's "
        "solar power, and sells it back to them at supper time.",
    ),
)
