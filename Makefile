.DEFAULT_GOAL := help
.PHONY: help build install test lint fmt api generate conformance e2e bench ci add-release

help: ## List the targets
	@awk -F ':.*## ' '/^[a-z0-9-]+:.*## / { printf "  %-12s %s\n", $$1, $$2 }' $(MAKEFILE_LIST)

build: ## Build the command as bin/nodefit
	go build -o bin/nodefit ./cmd/nodefit

install: ## Install the command
	go install ./cmd/nodefit

test: ## Run the tests, which need only Go
	go test ./...

lint: ## Run go vet and golangci-lint on the root module
	go vet ./...
	.ci/tool golangci-lint run ./...

fmt: ## Format the code
	git ls-files -s '*.go' | awk '$$1 != 120000 { print $$4 }' | xargs gofmt -w

api: ## Compare the exported API with that of each released commit
	.ci/api

generate: ## Rewrite the generated tables, replay files and pages; RELEASE=1.37 for one release
	conformance/run generate $(RELEASE)

conformance: ## Compare with each release's own code; RELEASE=1.37 for one release
	conformance/run test $(RELEASE)

e2e: ## Run against a real API server and scheduler on loopback
	conformance/run e2e

bench: ## Print the library's and the command's speed, beside their peers
	conformance/run bench
	go test ./internal/cli -run '^$$' -bench First -benchtime 5x
	go test ./internal/cli -run '^$$' -bench Large -benchtime 1x

ci: ## Run everything that a change must pass
	.ci/run

add-release: ## Add the next Kubernetes release, as in VERSION=v1.39.0
	conformance/add-release $(VERSION)
