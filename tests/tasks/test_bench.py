def test_bench_puts_each_figure_beside_its_baseline(led, data):
    sections = ("env", "live", "pictures", "locator", "network", "training")
    small = "--seconds=0", "--preset=tiny", "--nodes=4", "--locator=demo"
    measured = led.json("bench", *sections, "--data", data, *small)["sections"]
    assert list(measured) == list(sections) and all(row["value"] > 0 for rows in measured.values() for row in rows)
    assert measured["env"][0]["name"] == "CartPole-v1" and measured["env"][0]["speedup"] == 1


def test_an_option_of_another_section_is_refused(led):
    assert "--preset has no effect on env" in led.refuses("bench", "env", "--preset=tiny")
