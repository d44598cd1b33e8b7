# `make lint FILES="a.c b.py"` checks only those files.
FILES ?= $(shell git ls-files --cached --others --exclude-standard)
C_FILES = $(filter %.c %.h %.cc,$(FILES))
PYTHON_FILES = $(filter %.py,$(FILES))
TYPED_PYTHON_FILES = $(filter-out tests/%,$(PYTHON_FILES))
SHELL_FILES = $(filter %.sh %.bash .ci/run,$(FILES))
TIDY_FLAGS = -D_GNU_SOURCE $(LIBRARY_DEFINES) -Iinclude $(INTERNAL_INCLUDES) -Itests -Ibench -Icwrapper/include -fopenmp
# How far the analyzer follows each function's paths. Its own default, 225000, takes five times as long.
ANALYZER_NODES ?= 40000
TIDY_FLAGS += -Xclang -analyzer-config -Xclang max-nodes=$(ANALYZER_NODES)
# Sources that need a peer's headers, which may be absent.
TIDY_FILES = $(filter-out bench/peers/%,$(C_FILES))

.PHONY: lint format
lint:
	$(if $(C_FILES),@clang-format --dry-run --Werror $(C_FILES))
	$(if $(SHELL_FILES),@shellcheck -x $(SHELL_FILES))
	$(if $(PYTHON_FILES),@flake8 $(PYTHON_FILES))
	$(if $(TYPED_PYTHON_FILES),@mypy --strict --cache-dir=$(BUILD)/mypy $(TYPED_PYTHON_FILES))
	@printf '%s\n' $(filter %.c,$(TIDY_FILES)) | xargs -r -P $(JOBS) -I{} clang-tidy --quiet {} -- -std=c11 $(TIDY_FLAGS)
	@printf '%s\n' $(filter %.cc,$(TIDY_FILES)) | xargs -r -P $(JOBS) -I{} clang-tidy --quiet {} -- -std=c++11 $(TIDY_FLAGS)

format:
	@clang-format -i $(C_FILES)
