import pytest
from browser.kit import PHONE

from pokerzoo.training.arena import evaluate, league
from pokerzoo.training.experiments.report import write_report


@pytest.mark.parametrize("play", [evaluate, league])
def test_a_reports_results_and_intervals_fit_a_phone(visit, tmp_path, play):
    def ppo_lr3e_4_entropy_1e_2_seed_0(observations, masks):
        return masks.shape[1] - 1 - masks[:, ::-1].argmax(axis=1)

    agents, options = [ppo_lr3e_4_entropy_1e_2_seed_0, "caller"], {"limit": "no_limit", "hands": 2}
    write_report(tmp_path / "report.html", play("cow_poke", agents, deals=5, options=options))
    page = visit((tmp_path / "report.html").as_uri(), size=PHONE)
    for element in (page.locator("html"), page.locator(".wide").first):
        assert element.evaluate("box => box.scrollWidth <= box.clientWidth")
    assert " to " in page.locator("td small").first.inner_text()
