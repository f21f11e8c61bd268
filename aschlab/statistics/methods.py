"""The methods' names, as `method` gives them, and where each is published."""

from enum import StrEnum


class Method(StrEnum):
    T = "t"
    WILSON = "Wilson"
    KORN_GRAUBARD = "Korn-Graubard"
    NEWCOMBE = "Newcombe"
    TANGO = "Tango"
    PERMUTATION = "permutation test"
    WOODRUFF = "Woodruff"
    SHIFT = "Hodges-Lehmann shift"
    SIGNED_RANK = "Wilcoxon signed-rank test"
    RANK_SUM = "Mann-Whitney test"
    SOMERS = "Somers' D"
    KAPLAN_MEIER = "Kaplan-Meier"
    RESTRICTED_MEAN = "restricted mean"
    MOVER = "MOVER"
    CR2 = "CR2"
    FIRTH = "Firth's penalized likelihood"
    PPI = "PPI++"
    RAO_SCOTT = "Rao-Scott"
    HTZ = "CR2 Wald test with Hotelling's approximation"
    REPEATED = "repeated interval with O'Brien-Fleming spending"
    LOG_SD = "delta method on the log scale"
    FELDT = "Feldt"
    BRADLEY_TERRY = "Bradley-Terry"
    # aschlab's own additions, each named only where it moved a number
    NO_EVENT = "with the no-event bound"
    OUTER_ENDS = "with outer ends for skew"
    CUT = "cut at 0"


SOURCES = {
    Method.WILSON: "Wilson 1927",
    Method.KORN_GRAUBARD: "Korn and Graubard 1998",
    Method.NEWCOMBE: "Newcombe 1998",
    Method.TANGO: "Tango 1998",
    Method.PERMUTATION: "Pitman 1937",
    Method.WOODRUFF: "Woodruff 1952",
    Method.SHIFT: "Hodges and Lehmann 1963",
    Method.SIGNED_RANK: "Wilcoxon 1945",
    Method.RANK_SUM: "Mann and Whitney 1947",
    Method.SOMERS: "Newson 2006",
    Method.KAPLAN_MEIER: "Kaplan and Meier 1958",
    Method.RESTRICTED_MEAN: "Royston and Parmar 2013",
    Method.MOVER: "Zou and Donner 2008",
    Method.CR2: "Bell and McCaffrey 2002",
    Method.FIRTH: "Firth 1993; Heinze and Schemper 2002",
    Method.PPI: "Angelopoulos, Duchi and Zrnic 2023",
    Method.RAO_SCOTT: "Rao and Scott 1981",
    Method.REPEATED: "Lan and DeMets 1983; Jennison and Turnbull 1989",
    Method.LOG_SD: "with the small-sample factor of Bonett 2006",
    Method.FELDT: "Feldt 1965",
    Method.BRADLEY_TERRY: "Bradley and Terry 1952",
    Method.HTZ: "Tipton and Pustejovsky 2015",
}

ADDITIONS = {
    Method.NO_EVENT: (
        "Where events were rare, no interval ends before Wilson's limit for as many clusters with no event "
        "(the no-event bound)."
    ),
    Method.OUTER_ENDS: (
        "For skewed values, a t interval's ends were moved out where those of another reach further: for a "
        "mean Hall's (1992), and for a difference MOVER's (Zou and Donner 2008), but never across 0."
    ),
    Method.CUT: "The interval of a mean of values that were never negative was cut at 0.",
}
