def test_the_demo_meets_its_targets(led):
    demo, _, random = led.json("demo")["rows"]
    assert demo["acc@3m"] >= 0.6 and demo["le"] < random["le"] / 3
