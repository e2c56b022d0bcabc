#include "sim/run/user_traffic.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "model/base/error.h"
#include "model/base/text.h"
#include "sim/core/delay_line.h"
#include "sim/transport/messenger.h"

namespace wiretwin::sim {
namespace {

constexpr Bytes kLargestUserMessage = gibibytes(1);

class UserConnection final : public Connection, Pinned {
 public:
  UserConnection(Testbed& testbed, const PatternFlow& flow, Setup setup,
                 std::function<void(Bytes)> on_message, const CongestionControlFactory& control)
      : world_(testbed.world()),
        setup_(std::move(setup)),
        inputs_(setup_),
        meter_(testbed.add_flow({.from = flow.from, .to = flow.to})),
        on_message_(std::move(on_message)),
        posting_(world_, [this](const Bytes& size) { messenger_->send(size); }) {
    NetDevice& from = testbed.device(flow.from);
    NetDevice& to = testbed.device(flow.to);
    const bool is_roce = setup_.cell.transport == Transport::roce;
    const IdleBehaviour behaviour = is_roce ? IdleBehaviour::spins : IdleBehaviour::works;
    sender_ = &from.host().cpu().pin({is_roce ? Stage::tx_engine : Stage::tx_worker, behaviour});
    Thread& receiver =
        to.host().cpu().pin({is_roce ? Stage::rx_engine : Stage::rx_reader, behaviour});
    meter_.passes(sender_->gauge());
    meter_.passes(receiver.gauge());
    const RoceProfile& roce = setup_.software.roce;
    post_cost_ = is_roce ? roce.post_cost + roce.doorbell_cost + roce.reap_cost : Duration{};
    const Count port = from.take_source_port();
    messenger_ =
        make_messenger({.inputs = inputs_,
                        .ends = {from.function_for(port), to.function_for(port), meter_, port},
                        .sender = {from.host().cpu(), *sender_},
                        .receiver = {to.host().cpu(), receiver},
                        .control = control},
                       Callback::to<&UserConnection::deliver>(this));
  }

  Count queued() const { return on_their_way_.size(); }

  void send(Bytes size) override {
    if (size < Bytes{1} || size > kLargestUserMessage) {
      throw InputError(fmt::format("a message has 1 to {} bytes, not {}",
                                   kLargestUserMessage.count(), size.count()));
    }
    meter_.add(Tally::offered, 1);
    meter_.add(Tally::byte_offered, size.count());
    on_their_way_.push({world_.now(), size});
    posting_.send(size, sender_->run(post_cost_).end);
  }

 private:
  void deliver() {
    const auto [born, size] = on_their_way_.pop();
    meter_.deliver(born, 1);
    meter_.add(Tally::byte_delivered, size.count());
    if (on_message_) {
      on_message_(size);
    }
  }

  World& world_;
  Setup setup_;
  Inputs inputs_;
  Meter& meter_;
  std::function<void(Bytes)> on_message_;
  Thread* sender_ = nullptr;
  Duration post_cost_{};
  DelayLine<Bytes> posting_;
  Fifo<std::pair<Instant, Bytes>> on_their_way_;
  std::unique_ptr<Messenger> messenger_;
};

class UserStage final : public CustomStage, Pinned {
 public:
  UserStage(World& world, Environment& environment, StageName name)
      : environment_(environment),
        info_{name.name, name.help},
        resource_(world.add_gauge(Stage::custom, info_)) {}

  void serve(Duration work, std::function<void()> on_done) override {
    const Instant now = environment_.now();
    environment_.after(resource_.book(now, std::max(work, Duration{})).end - now,
                       std::move(on_done));
  }

 private:
  Environment& environment_;
  StageInfo info_;
  Resource resource_;
};

class UserTraffic final : public Traffic, Environment {
 public:
  UserTraffic(Testbed& testbed, Application& application,
              std::function<PatternFlow(NodeId, NodeId)> flow_between)
      : testbed_(testbed), application_(application), flow_between_(std::move(flow_between)) {}

  void start() override { application_.start(*this); }
  bool pushes_back() const override { return true; }
  Count queued() const override {
    Count messages = 0;
    for (const UserConnection& connection : connections_) {
      messages += connection.queued();
    }
    return messages;
  }

 private:
  struct Action {
    void happen() {
      const std::function<void()> due = std::exchange(action, {});
      owner->spare_.push_back(this);
      if (due) {
        due();
      }
    }

    UserTraffic* owner = nullptr;
    std::function<void()> action;
  };

  Instant now() const override { return testbed_.world().now(); }

  void after(Duration delay, std::function<void()> action) override {
    if (spare_.empty()) {
      spare_.push_back(&actions_.emplace_back(Action{this}));
    }
    Action* const slot = spare_.back();
    spare_.pop_back();
    slot->action = std::move(action);
    testbed_.world().after(std::clamp(delay, Duration{}, Instant::max() - now()),
                           Callback::to<&Action::happen>(slot));
  }

  Connection& connect(NodeId from, NodeId to, const Setup& setup,
                      std::function<void(Bytes)> on_message,
                      CongestionControlFactory control) override {
    const Transport transport = setup.cell.transport;
    if (transport != Transport::roce && transport != Transport::tcp) {
      throw InputError(fmt::format("a connection needs roce or tcp, since {} may lose data",
                                   name_of(transport)));
    }
    return connections_.emplace_back(testbed_, flow_between_(from, to), setup,
                                     std::move(on_message), control);
  }

  CustomStage& add_stage(StageName name) override {
    if (*name.name == '\0' || stage_named(name.name) != Stage::custom) {
      throw InputError(
          fmt::format("a stage needs a name of its own, not {}", in_quotes(name.name)));
    }
    return stages_.emplace_back(testbed_.world(), static_cast<Environment&>(*this), name);
  }

  Testbed& testbed_;
  Application& application_;
  std::function<PatternFlow(NodeId, NodeId)> flow_between_;
  std::deque<UserConnection> connections_;
  std::deque<UserStage> stages_;
  std::deque<Action> actions_;
  std::vector<Action*> spare_;
};

}  // namespace

std::unique_ptr<Traffic> make_user_traffic(
    Testbed& testbed, Application& application,
    std::function<PatternFlow(NodeId, NodeId)> flow_between) {
  return std::make_unique<UserTraffic>(testbed, application, std::move(flow_between));
}

}  // namespace wiretwin::sim
