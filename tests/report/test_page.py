import matplotlib

from radiogenomics.report.page import figure_png, new_figure


def test_dollar_signs_stay_text_and_the_callers_matplotlib_keeps_its_formulas():
    figure, broken = new_figure(2, 2), "$x^$"
    axes = figure.add_subplot(title=broken)
    axes.set_xticks(range(30), [broken] * 30)
    axes.plot([0, 1], label=broken)
    axes.legend()
    assert figure_png(figure).startswith(b"\x89PNG")
    assert matplotlib.rcParams["text.parse_math"]
