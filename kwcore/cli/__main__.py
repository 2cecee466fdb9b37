import sys

from kwcore.cli.main import main

sys.exit(main())
