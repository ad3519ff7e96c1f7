def test_bench_puts_each_figure_beside_its_baseline(led, data):
    sections = ("env", "live", "pictures", "locator", "network", "training")
    measured = led.json("bench", *sections, "--data", data, "--seconds", 0, "--preset", "tiny", "--nodes", 4)[
        "sections"
    ]
    assert list(measured) == list(sections) and all(row["value"] > 0 for rows in measured.values() for row in rows)
    assert measured["env"][0]["name"] == "CartPole-v1" and measured["env"][0]["speedup"] == 1
