// What TCP's streams and collectives share. Buffers are as the end's job asks.
#pragma once

#include <boost/asio/ip/tcp.hpp>

#include "hw/socket/sockets.h"

namespace wiretwin::hw {

boost::asio::ip::tcp::acceptor listen_on(SocketEnd& end, const SocketAddress& local);
/// From the rail of that pair. The socket does not block, and sends without delay.
boost::asio::ip::tcp::socket connect_to(SocketEnd& end, Count pair, const SocketAddress& remote);

Count retransmissions(boost::asio::ip::tcp::socket& socket);
/// Its size, or how far the kernel would let it grow.
std::optional<Bytes> receive_buffer(const Job& job, boost::asio::ip::tcp::socket& socket);

}  // namespace wiretwin::hw
