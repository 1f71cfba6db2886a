from karyoseg.cli.main import main

main()
