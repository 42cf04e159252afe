.PHONY: e2e e2e-releases demo

# The tests mostly wait for controllers, so many more run at once than there are cores.
e2e:
	go test -tags e2e -count 1 -parallel 16 -timeout 30m ./test/e2e
	go test -tags e2e -count 1 -parallel 8 -timeout 30m -p 1 ./test/why ./test/demo
	go test -tags e2e -count 1 -timeout 30m ./test/releases -kuberay 1.4.2,1.8.0 -kueue 0.17.8
	go test -tags e2e -count 1 -timeout 30m ./test/differential -run ControlPlane

e2e-releases:
	go test -tags e2e -count 1 -timeout 90m -v ./test/releases

demo:
	go run ./test/demo
