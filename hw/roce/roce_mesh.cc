// Blocks are sent from where they lie, into a few slots at the receiver. A sender never has more
// under way than there are free slots, so no receiver is ever found not ready. An empty message in
// the other direction tells it that some are free again.
#include "hw/roce/roce_mesh.h"

#include <fmt/format.h>
#include <poll.h>

#include <cstring>
#include <deque>

#include "hw/roce/rails.h"
#include "hw/roce/verbs/queue_pair.h"

namespace wiretwin::hw::roce {
namespace {

constexpr Count kSlotsPerCredit = kBlocksBuffered / 2;
constexpr QueueSizes kSizes{.queues = {.max_send_wr = kBlocksBuffered,
                                       .max_recv_wr = kBlocksBuffered,
                                       .max_send_sge = 2,
                                       .max_recv_sge = 1},
                            .completions = 2 * kBlocksBuffered};

/// A sender's ring holds only labels.
Bytes slot_size(const MeshRoute& route) {
  return kLabelSize + (route.sends ? Bytes{} : route.block);
}

class RoceConnection {
 public:
  RoceConnection(const VerbsDevice& device, const MeshRoute& route, ibv_comp_channel& events)
      : route_(route),
        pair_(device, BufferRing(device, kBlocksBuffered, slot_size(route)), kSizes, &events) {
    for (Count slot = 0; slot < kBlocksBuffered; ++slot) {
      post_receive(slot);
    }
  }

  const MeshRoute& route() const { return route_; }
  VerbsQueuePair& pair() { return pair_; }
  bool is_flushed() const { return !route_.sends || completed_ == posted_; }

  bool send(const Piece& piece, const ibv_mr& memory) {
    if (posted_ - std::min(completed_, arrived_ * kSlotsPerCredit) == kBlocksBuffered) {
      return false;
    }
    std::memcpy(pair_.ring().buffer(posted_).data(), &piece.label, sizeof piece.label);
    std::array segments{
        pair_.ring().segment(posted_),
        ibv_sge{reinterpret_cast<std::uintptr_t>(piece.values.data()),
                static_cast<std::uint32_t>(piece.values.size_bytes()), memory.lkey}};
    post_send(segments);
    return true;
  }

  std::optional<Piece> peek() const {
    return arrived_ > released_ ? std::optional(piece_in(pair_.ring().buffer(released_)))
                                : std::nullopt;
  }

  void release() {
    post_receive(released_++);
    give_credit();
  }

  /// Returns whether there were any completions.
  bool reap() {
    const std::span<const ibv_wc> completions = poll();
    for (const ibv_wc& completion : completions) {
      if (completion.opcode != IBV_WC_RECV) {
        ++completed_;
        continue;
      }
      ++arrived_;
      if (route_.sends) {
        post_receive(0);
      }
    }
    give_credit();
    return !completions.empty();
  }

 private:
  std::span<const ibv_wc> poll() {
    try {
      return pair_.poll();
    } catch (const std::runtime_error& error) {
      throw std::runtime_error(fmt::format("{}: {}", route_.activity(), error.what()));
    }
  }

  void post_send(std::span<ibv_sge> segments) {
    ibv_send_wr request{.sg_list = segments.data(),
                        .num_sge = static_cast<int>(segments.size()),
                        .opcode = IBV_WR_SEND,
                        .send_flags = IBV_SEND_SIGNALED};
    pair_.post(request);
    ++posted_;
  }

  void post_receive(Count slot) {
    ibv_sge segment = pair_.ring().segment(slot);
    ibv_recv_wr request{.sg_list = &segment, .num_sge = route_.sends ? 0 : 1};
    pair_.post(request);
  }

  void give_credit() {
    while (posted_ < released_ / kSlotsPerCredit && posted_ - completed_ < kBlocksBuffered) {
      post_send({});
    }
  }

  MeshRoute route_;
  VerbsQueuePair pair_;
  // A sender posts blocks, and credits arrive; at a receiver it is the other way round.
  Count posted_ = 0;
  Count completed_ = 0;
  Count arrived_ = 0;
  Count released_ = 0;
};

class RoceMesh final : public Mesh {
 public:
  RoceMesh(const Job& job, std::span<const MeshRoute> routes) : job_(job), rails_(job.ports) {
    for (const VerbsDevice& device : rails_.devices()) {
      events_.push_back(
          created(ibv_create_comp_channel(&device.context()), "creating a completion channel"));
      watched_.push_back({events_.back()->fd, POLLIN});
    }
    for (const MeshRoute& route : routes) {
      connections_.emplace_back(rails_.device(route.rail), route,
                                *events_.at(static_cast<std::size_t>(route.rail)));
    }
  }

  Address address(std::size_t route) override {
    return to_address({connections_[route].pair().contact()});
  }

  void connect(std::span<const RouteAddress> peers, std::span<float> memory) override {
    for (const VerbsDevice& device : rails_.devices()) {
      const std::string doing =
          fmt::format("registering {} bytes with {}", memory.size_bytes(), device.name());
      regions_.push_back(created(
          ibv_reg_mr_iova2(&device.domain(), memory.data(), memory.size_bytes(),
                           reinterpret_cast<std::uintptr_t>(memory.data()), IBV_ACCESS_LOCAL_WRITE),
          doing.c_str()));
      rails_.start_counting(device);
    }
    for (std::size_t route = 0; route < peers.size(); ++route) {
      connections_[route].pair().connect(to_contacts(peers[route].address).at(0), job_);
    }
  }

  bool send(std::size_t route, const Piece& piece) override {
    RoceConnection& connection = connections_[route];
    return connection.send(piece, *regions_[static_cast<std::size_t>(connection.route().rail)]);
  }

  bool is_flushed() override {
    return std::ranges::all_of(connections_, &RoceConnection::is_flushed);
  }
  std::optional<Piece> peek(std::size_t route) override { return connections_[route].peek(); }
  void release(std::size_t route) override { connections_[route].release(); }

  void poll(std::chrono::milliseconds patience) override {
    if (reap() || patience.count() == 0) {
      return;
    }
    for (RoceConnection& connection : connections_) {
      connection.pair().ask_for_event();
    }
    // What completed just before that brings no event.
    if (reap() ||
        ::poll(watched_.data(), watched_.size(), static_cast<int>(patience.count())) <= 0) {
      return;
    }
    for (std::size_t rail = 0; rail < watched_.size(); ++rail) {
      if (watched_[rail].revents != 0) {
        VerbsQueuePair::take_event(*events_[rail]);
      }
    }
    reap();
  }

  void check_health() override { rails_.check_running(); }
  DeviceCounts counts() override { return rails_.counts(); }
  Facts facts() override { return rails_.facts(); }

 private:
  bool reap() {
    bool has_news = false;
    for (RoceConnection& connection : connections_) {
      has_news = connection.reap() || has_news;
    }
    return has_news;
  }

  const Job& job_;
  Rails rails_;
  // One of each for each rail.
  std::vector<Owned<ibv_comp_channel>> events_;
  std::vector<pollfd> watched_;
  std::vector<Owned<ibv_mr>> regions_;
  std::deque<RoceConnection> connections_;
};

}  // namespace

std::unique_ptr<Mesh> open_mesh(const Job& job, std::span<const MeshRoute> routes) {
  return std::make_unique<RoceMesh>(job, routes);
}

}  // namespace wiretwin::hw::roce
