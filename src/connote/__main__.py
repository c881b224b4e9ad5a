from connote.cli.main import main

main()
