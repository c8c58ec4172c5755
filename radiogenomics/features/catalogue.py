"""Every measure's name, definition and counterparts. The columns and the dictionary both come from here."""

from dataclasses import dataclass, replace
from typing import Literal

Tier = Literal["paper", "full", "local"]


@dataclass(frozen=True)
class Measure:
    name: str
    formula: str
    unit: str = ""
    ibsi: str = ""
    pyradiomics: str = ""
    tier: Tier = "full"
    difference: str = ""  # how pyradiomics departs from us


M = Measure
_BY_N = "It divides the covariance by N, not N - 1, and so misses IBSI's phantom."
SHAPE = (
    M("surface_area_mm2", "A", "mm²", "C0JK", "SurfaceArea", "paper"),
    M("sphericity", "(36π V²)^(1/3) / A", "", "QCFX", "Sphericity", "paper"),
    M("major_axis_mm", "4 √λ₁", "mm", "TDIC", "MajorAxisLength", "paper", _BY_N),
    M("minor_axis_mm", "4 √λ₂", "mm", "P9VJ", "MinorAxisLength", "paper", _BY_N),
    M("least_axis_mm", "4 √λ₃", "mm", "7J51", "LeastAxisLength", "paper", _BY_N),
    M("elongation", "√(λ₂ / λ₁)", "", "Q3CK", "Elongation", "paper"),
    M("flatness", "√(λ₃ / λ₁)", "", "N17B", "Flatness", "paper"),
    M("mesh_volume_mm3", "V", "mm³", "RNU0", "MeshVolume"),
    M("voxel_volume_mm3", "N · voxel volume", "mm³", "YEKZ", "VoxelVolume"),
    M("surface_to_volume", "A / V", "1/mm", "2PR5", "SurfaceVolumeRatio"),
    M("compactness_1", "V / √(π A³)", "", "SKGS", "Compactness1"),
    M("compactness_2", "36π V² / A³", "", "BQWJ", "Compactness2"),
    M("spherical_disproportion", "1 / sphericity", "", "KRCK", "SphericalDisproportion"),
    M("asphericity", "1 / sphericity - 1", "", "25C7"),
    M("diameter_mm", "longest distance between mesh vertices", "mm", "L0JK", "Maximum3DDiameter"),
    *(
        M(
            f"{plane}_diameter_mm",
            f"the diameter within one {plane} plane",
            "mm",
            "",
            f"Maximum2DDiameter{axis}",
            difference="Its plane is the array's, which is this one in axial LPS or RAS files.",
        )
        for plane, axis in (("axial", "Slice"), ("coronal", "Column"), ("sagittal", "Row"))
    ),
    M("box_volume_density", "V / volume of the axis-aligned bounding box", "", "PBX1"),
    M("box_area_density", "A / area of that box", "", "R59B"),
    M("ellipsoid_volume_density", "V / volume of the ellipsoid with the three axes above", "", "6BDE"),
    M("ellipsoid_area_density", "A / area of that ellipsoid by IBSI's series", "", "RDD2"),
    M("hull_volume_density", "V / volume of the convex hull", "", "R3ER"),
    M("hull_area_density", "A / area of the convex hull", "", "7T7F"),
)
SHAPE_2D = (
    M("area_mm2", "pixels · pixel area", "mm²", "", "PixelSurface", "paper"),
    M("perimeter_mm", "length of the marching-squares contour", "mm", "", "Perimeter", "paper"),
    M("extent", "pixels / pixels in the bounding box", tier="paper"),
    M("solidity", "pixels / pixels in the convex hull", tier="paper"),
    M("major_axis_mm", "4 √λ₁", "mm", "", "MajorAxisLength", "paper"),
    M("minor_axis_mm", "4 √λ₂", "mm", "", "MinorAxisLength", "paper"),
    M("eccentricity", "√(1 - λ₂ / λ₁)", tier="paper"),
)
_STATISTICS = (
    M("mean", "μ = Σ x / N", "I", "Q4LE", "Mean", "paper"),
    M("std", "s = √(Σ (x - μ)² / N)", "I", "", "StandardDeviation", "paper"),
    M("skewness", "Σ (x - μ)³ / (N s³)", "", "KE2A", "Skewness", "paper"),
    M("kurtosis", "Σ (x - μ)⁴ / (N s⁴) - 3", "", "IPH6", "Kurtosis", "paper", "It does not subtract 3."),
    M("variance", "s²", "I²", "ECT3", "Variance"),
    M("median", "P50", "I", "Y12H", "Median"),
    M("minimum", "min x", "I", "1GSF", "Minimum"),
    M("p10", "P10", "I", "QG58", "10Percentile"),
    M("p90", "P90", "I", "8DWT", "90Percentile"),
    M("maximum", "max x", "I", "84IY", "Maximum"),
    M("interquartile_range", "P75 - P25", "I", "SALO", "InterquartileRange"),
    M("range", "max x - min x", "I", "2OJQ", "Range"),
    M("mean_absolute_deviation", "Σ abs(x - μ) / N", "I", "4FUA", "MeanAbsoluteDeviation"),
    M(
        "robust_mean_absolute_deviation",
        "the same, of x from P10 to P90",
        "I",
        "1128",
        "RobustMeanAbsoluteDeviation",
    ),
    M("median_absolute_deviation", "Σ abs(x - P50) / N", "I", "N72L"),
    M("coefficient_of_variation", "s / μ", "", "7TET"),
    M("quartile_dispersion", "(P75 - P25) / (P75 + P25)", "", "9S40"),
)
INTENSITY = (
    *_STATISTICS,
    M("energy", "Σ x²", "I²", "N8CA", "Energy"),
    M("total_energy", "Σ x² · voxel volume", "I² mm³", "", "TotalEnergy"),
    M("root_mean_square", "√(Σ x² / N)", "I", "5ZWQ", "RootMeanSquared"),
    M("integrated", "μ V", "I mm³", "99N0"),
    M(
        "centre_of_mass_shift_mm",
        "distance from the centroid to the intensity-weighted centroid",
        "mm",
        "KLMA",
    ),
    M("local_peak", "mean in a 1 ml sphere about the brightest voxel", "I", "VJGA", tier="local"),
    M("global_peak", "highest mean in a 1 ml sphere about any voxel", "I", "0F91", tier="local"),
    M(
        "moran_i",
        "Σ w (x - μ)(y - μ) / (s² Σ w) over voxel pairs; w = 1 / distance",
        "",
        "N365",
        tier="local",
    ),
    M("geary_c", "(N - 1) Σ w (x - y)² / (2 N s² Σ w)", "", "NPT7", tier="local"),
)
HISTOGRAM = tuple(M(f"bin{n}_pct", f"100 · voxels in bin {n} / N", "%", tier="paper") for n in range(1, 6))
EDGE = (
    M(
        "sharpness",
        "mean of abs(x inside - x outside) / spacing over the boundary's faces",
        "I/mm",
        tier="paper",
    ),
)
_LEVEL_CODES = "X6K6 88K1 C3I7 CH89 WIFQ 1PR8 GPMT OZ0C 3NCY WR0O 5Z3W D2ZX WRZB 4RNL CWYJ SLWD"
LEVELS = (
    *(
        replace(measure, unit="", ibsi=code, pyradiomics="", tier="full", difference="")
        for measure, code in zip((m for m in _STATISTICS if m.ibsi), _LEVEL_CODES.split(), strict=True)
    ),
    M("mode", "the commonest level; of several, the nearest to μ", "", "AMMC"),
    M("entropy", "-Σ p log₂ p", "bit", "TLU2", "Entropy"),
    M("uniformity", "Σ p²", "", "BJ5W", "Uniformity"),
    M("maximum_gradient", "max (n(i + 1) - n(i - 1)) / 2", "voxels", "12CE"),
    M("maximum_gradient_level", "the level of that maximum", "", "8E6O"),
    M("minimum_gradient", "min (n(i + 1) - n(i - 1)) / 2", "voxels", "VQB3"),
    M("minimum_gradient_level", "the level of that minimum", "", "RHQZ"),
)
IVH = (
    *(M(f"v{n}", f"share of voxels at least {n}% up the range of levels", "", "BC2M") for n in (10, 90)),
    *(M(f"i{n}", f"lowest level that at most {n}% of voxels reach", "", "GBPN") for n in (10, 90)),
    M("v10_minus_v90", "v10 - v90", "", "DDTU"),
    M("i10_minus_i90", "i10 - i90", "", "CNV2"),
)
GLCM = (
    M("contrast", "Σ (i - j)² p", "", "ACUI", "Contrast", "paper"),
    M("correlation", "Σ (i - μ)(j - μ) p / s²", "", "NI2N", "Correlation", "paper"),
    M("energy", "Σ p²", "", "8ZQL", "JointEnergy", "paper"),
    M("homogeneity", "Σ p / (1 + k)", "", "IB1Z", "Id", "paper"),
    M("joint_maximum", "max p", "", "GYBY", "MaximumProbability"),
    M("joint_average", "μ = Σ i p", "", "60VM", "JointAverage"),
    M("joint_variance", "s² = Σ (i - μ)² p", "", "UR99", "SumSquares"),
    M("joint_entropy", "H(i, j)", "bit", "TU9B", "JointEntropy"),
    M("difference_average", "Σ k p", "", "TF7R", "DifferenceAverage"),
    M("difference_variance", "Σ (k - Σ k p)² p", "", "D3YU", "DifferenceVariance"),
    M("difference_entropy", "H(k)", "bit", "NTRS", "DifferenceEntropy"),
    M("sum_average", "Σ (i + j) p", "", "ZGXS", "SumAverage"),
    M("sum_variance", "equals cluster_tendency", "", "OEEB"),
    M("sum_entropy", "H(i + j)", "bit", "P6QZ", "SumEntropy"),
    M("dissimilarity", "equals difference_average", "", "8S9J"),
    M("inverse_difference_normalised", "Σ p / (1 + k / G)", "", "NDRX", "Idn"),
    M("inverse_difference_moment", "Σ p / (1 + k²)", "", "WF0Z", "Idm"),
    M("inverse_difference_moment_normalised", "Σ p / (1 + k² / G²)", "", "1QCO", "Idmn"),
    M("inverse_variance", "Σ p / k², where k > 0", "", "E8JP", "InverseVariance"),
    M("autocorrelation", "Σ i j p", "", "QWB0", "Autocorrelation"),
    M("cluster_tendency", "Σ (i + j - 2μ)² p", "", "DG8W", "ClusterTendency"),
    M("cluster_shade", "Σ (i + j - 2μ)³ p", "", "7NFM", "ClusterShade"),
    M("cluster_prominence", "Σ (i + j - 2μ)⁴ p", "", "AE86", "ClusterProminence"),
    M("information_correlation_1", "(H(i, j) - 2 H(i)) / H(i)", "", "R8DG", "Imc1"),
    M("information_correlation_2", "√(1 - exp(2 H(i, j) - 4 H(i)))", "", "JN9H", "Imc2"),
    M("maximal_correlation", "second largest abs(eigenvalue) of p(i, j) / √(p(i) p(j))", "", "", "MCC"),
)
NGTDM = (
    M("coarseness", "1 / Σ p(i) s(i)", "", "QCDE", "Coarseness"),
    M("contrast", "Σ p(i) p(j) (i - j)² / (L (L - 1)) · Σ s(i) / N", "", "65HE", "Contrast"),
    M("busyness", "Σ p(i) s(i) / Σ abs(i p(i) - j p(j))", "", "NQ30", "Busyness"),
    M("complexity", "Σ abs(i - j) (p(i) s(i) + p(j) s(j)) / (p(i) + p(j)) / N", "", "HDEZ", "Complexity"),
    M("strength", "Σ (p(i) + p(j)) (i - j)² / Σ s(i)", "", "1X9X", "Strength"),
)
# Name, formula, and the pattern of pyradiomics' name.
_EMPHASES = (
    ("small_emphasis", "Σ p / j²", "{small}Emphasis"),
    ("large_emphasis", "Σ p j²", "{large}Emphasis"),
    ("low_grey_emphasis", "Σ p / i²", "LowGrayLevel{item}Emphasis"),
    ("high_grey_emphasis", "Σ p i²", "HighGrayLevel{item}Emphasis"),
    ("small_low_grey_emphasis", "Σ p / (i² j²)", "{small}LowGrayLevelEmphasis"),
    ("small_high_grey_emphasis", "Σ p i² / j²", "{small}HighGrayLevelEmphasis"),
    ("large_low_grey_emphasis", "Σ p j² / i²", "{large}LowGrayLevelEmphasis"),
    ("large_high_grey_emphasis", "Σ p i² j²", "{large}HighGrayLevelEmphasis"),
    ("grey_nonuniformity", "n Σ p(i)²", "GrayLevelNonUniformity"),
    ("grey_nonuniformity_normalised", "Σ p(i)²", "GrayLevelNonUniformityNormalized"),
    ("size_nonuniformity", "n Σ p(j)²", "{size}NonUniformity"),
    ("size_nonuniformity_normalised", "Σ p(j)²", "{size}NonUniformityNormalized"),
    ("percentage", "n / N", "{counted}Percentage"),
    ("grey_variance", "Σ p (i - Σ p i)²", "GrayLevelVariance"),
    ("size_variance", "Σ p (j - Σ p j)²", "{counted}Variance"),
    ("entropy", "-Σ p log₂ p", "{counted}Entropy"),
    ("energy", "Σ p²", ""),
)


def _emphases(codes: str, lacks: tuple[str, ...] = (), **words: str) -> tuple[Measure, ...]:
    """A matrix's measures, one for each of its IBSI codes. `words` spell the names that pyradiomics has."""
    return tuple(
        M(
            name,
            formula,
            "bit" * (name == "entropy"),
            code,
            pattern.format(**words) if words and name not in lacks else "",
        )
        for (name, formula, pattern), code in zip(_EMPHASES, codes.split(), strict=False)
    )


GLRLM = _emphases(
    "22OV W4KF V3SW G3QZ HTZT GD3A IVPO 3KUM R5YN OVBL W92Y IC23 9ZK5 8CE5 SXLW HJ9O",
    small="ShortRun",
    large="LongRun",
    item="Run",
    size="RunLength",
    counted="Run",
)
GLSZM = _emphases(
    "5QRC 48P8 XMSY 5GN9 5RAI HW1V YH51 J17V JNSA Y1RO 4JP3 VB3A P30P BYLV 3NSA GU8N",
    small="SmallArea",
    large="LargeArea",
    item="Zone",
    size="SizeZone",
    counted="Zone",
)
GLDZM = _emphases("0GBI MB4I S1RA K26C RUVG DKNJ A7WM KLTH VFT7 7HP3 V294 IATH VIWW QK93 7WT1 GBDU")
GLDM = _emphases(
    "SODN IMOQ TL9H OAE7 EQ3F JA6D NBZI 9QMG FP8K 5SPA Z87G OKJI 6XV8 1PFV DNX2 FCBV CAS9",
    lacks=("grey_nonuniformity_normalised", "percentage"),
    small="SmallDependence",
    large="LargeDependence",
    item="",
    size="Dependence",
    counted="Dependence",
)
