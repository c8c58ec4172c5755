import pytest

from radiogenomics.io.expression.matrix import gene_names


@pytest.mark.parametrize(
    ("name", "symbol"),
    [
        ("egfr", "EGFR"),
        ("1956", "EGFR"),
        ("1956.0", "EGFR"),
        ("ENSG00000146648.21", "EGFR"),
        ("WRONG|1956", "EGFR"),
        ("ERBB1", "EGFR"),
        ("TNFRSF5", "CD40"),
        ("C7orf10", "SUGCT"),
        ("9-Sep", "SEPTIN9"),
        ("Sep-09", "SEPTIN9"),
        ("2024-09-09", "SEPTIN9"),
        ("15-Sep", "SELENOF"),
        ("3-Mar", "MARCHF3"),
    ],
)
def test_a_name_of_any_kind_gives_the_approved_symbol(name, symbol):
    assert gene_names().to_symbols([name]) == [symbol]


@pytest.mark.parametrize("name", ["1-Mar", "2-Mar", "p40", "?|99999999999", "M12759_at"])
def test_a_name_of_several_genes_or_none_is_left_alone(name):
    assert gene_names().to_symbols([name]) == [name]


def test_an_alias_is_not_merged_into_a_gene_that_is_there():
    assert gene_names().to_symbols(["EGFR", "ERBB1"]) == ["EGFR", "ERBB1"]
