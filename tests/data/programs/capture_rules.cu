// Makes one call during the capture of a graph. Prints its error, that of the capture's end, and the kernel's runs.
#include <cstdio>
#include <string>
#include <thread>

__global__ void count(int* runs) { ++*runs; }

int main(int, char** words) {
  const std::string name = words[1];
  int *runs, *more, result = 0;
  cudaMalloc(&runs, sizeof(int)), cudaMemset(runs, 0, sizeof(int));
  count<<<1, 1>>>(runs);
  cudaStream_t stream, other;
  cudaEvent_t event;
  cudaStreamCreateWithFlags(&stream, name == "beside" ? cudaStreamNonBlocking : 0), cudaStreamCreate(&other);
  cudaEventCreate(&event);
  if (name == "default") stream = nullptr;

  cudaStreamBeginCapture(stream, name == "relaxed" ? cudaStreamCaptureModeRelaxed
                                 : name == "local" ? cudaStreamCaptureModeThreadLocal
                                                   : cudaStreamCaptureModeGlobal);
  count<<<1, 1, 0, stream>>>(runs);
  cudaError_t error = cudaSuccess;
  const auto allocate = [&] { error = cudaMalloc(&more, 4); };
  if (name == "device") error = cudaDeviceSynchronize();  // the wait
  if (name == "stream") error = cudaStreamSynchronize(stream);
  if (name == "event") cudaEventRecord(event, stream), error = cudaEventQuery(event);
  if (name == "legacy" || name == "beside") error = cudaMemcpy(&result, runs, sizeof(int), cudaMemcpyDeviceToHost);
  if (name == "allocation" || name == "relaxed") allocate();
  if (name == "thread" || name == "local") std::thread(allocate).join();
  if (name == "unjoined") {
    cudaEventRecord(event, stream), cudaStreamWaitEvent(other, event);
    count<<<1, 1, 0, other>>>(runs);
  }

  cudaGraph_t graph;
  const cudaError_t ending = cudaStreamEndCapture(stream, &graph);
  if (graph != nullptr) {
    cudaGraphExec_t step;
    cudaGraphInstantiate(&step, graph);
    cudaGraphLaunch(step, stream), cudaGraphLaunch(step, stream), cudaStreamSynchronize(stream);
  }
  cudaMemcpy(&result, runs, sizeof(int), cudaMemcpyDeviceToHost);
  printf("%s %s %d\n", cudaGetErrorName(error), cudaGetErrorName(ending), result);
}
