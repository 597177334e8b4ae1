// Uploads the latest quotes of a few thousand stocks and values a portfolio with Thrust.
// Fix: upload all quotes in one copy
// Codes: small_copies
#include <thrust/copy.h>
#include <thrust/device_vector.h>
#include <thrust/inner_product.h>

#include <vector>

#include "pace.h"

constexpr int kStocks = 2000, kVenues = 16;

void receive_quotes(std::vector<float>& quotes, int tick) {
  for (size_t i = 0; i < quotes.size(); ++i) quotes[i] = 50.f + 0.01f * ((i + tick) % 256);
}

int main(int, char** argv) {
  const bool fixed = pace::start(argv);
  std::vector<float> quotes(kStocks * kVenues);
  thrust::device_vector<float> prices(quotes.size()), holdings(quotes.size(), 3.f);
  float value = 0.f;
  for (int step = 0; step < pace::kSteps; ++step) {
    receive_quotes(quotes, step);
    if (fixed) {
      thrust::copy(quotes.data(), quotes.data() + quotes.size(), prices.begin());
    } else {
      for (int stock = 0; stock < kStocks; ++stock) {
        const float* row = quotes.data() + stock * kVenues;
        thrust::copy(row, row + kVenues, prices.begin() + stock * kVenues);
      }
    }
    value = thrust::inner_product(prices.begin(), prices.end(), holdings.begin(), 0.f);
    pace::tick();
  }
  std::printf("value %g\n", value);
}
