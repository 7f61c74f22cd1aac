#include "bench/workloads/dataset.h"

#include <zlib.h>

#include <cstdint>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <string>
#include <vector>

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "test/support/scratch_folder.h"

namespace demo {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

// Starts with two good samples, for a test to damage.
class DatasetTest : public ::testing::Test {
 protected:
  void SetUp() override {
    images_ = directory_ + "/t10k-images-idx3-ubyte.gz";
    labels_ = directory_ + "/t10k-labels-idx1-ubyte.gz";
    Write(images_, {0x803, 2, 28, 28}, Pixels(1, 0) + Pixels(1, 100));
    Write(labels_, {0x801, 2}, {4, 9});
  }

  static std::string Pixels(std::int64_t images, char value = 0) {
    return std::string(images * kImagePixels, value);
  }

  static void Write(const std::string& path,
                    const std::vector<std::uint32_t>& header,
                    const std::string& body) {
    std::string bytes;
    for (const std::uint32_t word : header) {
      for (const int shift : {24, 16, 8, 0})
        bytes += static_cast<char>(word >> shift);
    }
    bytes += body;
    gzFile file = gzopen(path.c_str(), "wb");
    gzwrite(file, bytes.data(), bytes.size());
    ASSERT_EQ(gzclose(file), Z_OK);
  }

  std::string Error() const {
    return std::string(
        ReadDataset(directory_, Split::kTest).status().message());
  }

  strata::test::ScratchFolder folder_;
  const std::string directory_ = folder_.path();
  std::string images_;
  std::string labels_;
};

TEST_F(DatasetTest, GathersScaledImagesWithTheirLabels) {
  const auto dataset = ReadDataset(directory_, Split::kTest);
  ASSERT_TRUE(dataset.ok()) << dataset.status();

  const Batch batch = dataset->Gather(std::vector<std::int64_t>{1, 0});

  EXPECT_THAT(batch.labels, ElementsAre(9, 4));
  EXPECT_THAT(batch.images.shape(), ElementsAre(2, 28, 28, 1));
  EXPECT_NEAR(batch.images.values().front(), 0.30, 0.01);
  EXPECT_NEAR(batch.images.values().back(), -0.81, 0.01);
}

TEST_F(DatasetTest, NamesAMissingFile) {
  std::filesystem::remove(labels_);
  EXPECT_THAT(Error(), HasSubstr("cannot open " + labels_));
}

TEST_F(DatasetTest, RefusesAFileCutAnywhere) {
  for (auto size = std::filesystem::file_size(images_); size-- > 0;) {
    std::filesystem::resize_file(images_, size);
    EXPECT_THAT(Error(), HasSubstr(images_)) << "cut to " << size;
  }
}

TEST_F(DatasetTest, RefusesAWrongChecksum) {
  std::fstream(images_).seekp(-8, std::ios::end) << "sum!";
  EXPECT_THAT(Error(), HasSubstr("cannot read " + images_));
}

TEST_F(DatasetTest, RefusesAnotherKindOfFile) {
  std::ofstream(images_) << "<html>Not found</html>";
  EXPECT_THAT(Error(), HasSubstr(images_ + " is not an IDX file"));
}

TEST_F(DatasetTest, RefusesImagesOfAnotherSize) {
  Write(images_, {0x803, 2, 14, 56}, Pixels(2));
  EXPECT_THAT(Error(), HasSubstr("not 28x28"));
}

TEST_F(DatasetTest, RefusesACountThatIsNotTheBodys) {
  Write(images_, {0x803, 0xffffffff, 28, 28}, Pixels(2));
  EXPECT_THAT(Error(), HasSubstr("fewer than the 4294967295 items"));
  Write(images_, {0x803, 2, 28, 28}, Pixels(3));
  EXPECT_THAT(Error(), HasSubstr("more than the 2 items"));
  Write(images_, {0x803, 0, 28, 28}, "");
  EXPECT_THAT(Error(), HasSubstr("has no items"));
}

TEST_F(DatasetTest, RefusesLabelsForOtherImages) {
  Write(labels_, {0x801, 3}, {1, 2, 3});
  EXPECT_THAT(Error(), AllOf(HasSubstr("2 images"), HasSubstr("3 labels")));
}

TEST_F(DatasetTest, RefusesALabelThatIsNoClass) {
  Write(labels_, {0x801, 2}, {1, 10});
  EXPECT_THAT(Error(), HasSubstr("the label 10"));
}

}  // namespace
}  // namespace demo
