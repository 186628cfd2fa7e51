from pysim.cli.main import main

main()
