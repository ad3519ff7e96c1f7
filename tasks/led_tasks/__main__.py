from led_tasks.cli import main

main()
