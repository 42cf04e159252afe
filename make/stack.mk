.PHONY: e2e demo

# The tests mostly wait for controllers, so many more run at once than there are cores.
e2e:
	go test -tags e2e -count 1 -parallel 16 -timeout 30m ./test/e2e

demo:
	go run ./test/demo
